#pragma once

#include "core/domain/run.h"
#include "core/extension/token_detector.h"

/// From a run to what token detectors learn from.
namespace cebag {

/// Empty unless the trace has every one of the taps.
std::optional<Traced> tracedOf(const Evidence& evidence, const Trace* trace, const Taps& taps);

struct TokenSpecimen {
    std::size_t trial = 0;
    TokenDetector::Example example; ///< It points into the run.
    bool teaches = false;           ///< Otherwise it is only scored.
};

struct Syllabus {
    std::vector<TokenSpecimen>
        specimens; ///< The trials that have the taps, in the order of their ids.
    bool byToken = false;
    Fitting fitting;
};

/// Every token of a correct answer is right. Which of a hallucinated one's are wrong is told by a
/// reviewer's marks on claims, or else by its label's spans, or else by the audit's verdicts. If
/// that is known of fewer than half of them, every token takes its answer's label instead.
Syllabus syllabusOf(const Run& run, const Taps& taps);

/// Whether the detector's stored scores are missing, or were learnt from other labels. A shard's
/// never are: it is the whole run that is learnt from.
bool lacksFitting(const Run& run, const DetectorInfo& detector);

} // namespace cebag
