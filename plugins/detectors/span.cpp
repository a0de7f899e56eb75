#include "plugins/detectors/detectors.h"
#include "plugins/detectors/formula.h"

#include <algorithm>

namespace cebag::detectors {

Detectors temporalSpans() {
    return {formula(
        {"span",
         "Span",
         "The most doubtful word, by a network that holds the answer against the case's "
         "text of evidence.",
         {.words = true}},
        [](const Observation& seen) {
            if (seen.words && !seen.words->words.empty()) {
                return std::ranges::max(seen.words->words, {}, &WordMark::mark).mark;
            }
            throw Error(seen.words ? seen.words->failure : "Its words have not been marked.",
                        "This case has no such score.");
        })};
}

} // namespace cebag::detectors
