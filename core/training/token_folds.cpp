#include "core/training/token_folds.h"

#include "core/learn/experts.h"

#include <algorithm>
#include <format>

namespace cebag {

namespace {

Learnt fitWithout(std::uint32_t fold, const Syllabus& syllabus, const TokenDetector& detector,
                  Training training) {
    std::vector<TokenDetector::Example> examples;
    for (const TokenSpecimen& specimen : syllabus.specimens) {
        if (specimen.teaches && specimen.example.group % foldCount != fold) {
            examples.push_back(specimen.example);
        }
    }
    std::ranges::stable_sort(examples, {}, [](const TokenDetector::Example& example) {
        return learn::shuffleKeyOf(example.group);
    });
    std::size_t tokens = 0;
    std::erase_if(examples, [&](const TokenDetector::Example& example) {
        tokens += example.tokens.size();
        return tokens > mostTrainingTokens;
    });
    const auto wrong = static_cast<std::size_t>(
        std::ranges::count(examples, true, &TokenDetector::Example::hallucinated));
    if (std::min(wrong, examples.size() - wrong) < fewestOfAKind) {
        throw Error(
            std::format("It has {} correct and {} hallucinated answers with traces to learn "
                        "from, and takes {} of each.",
                        examples.size() - wrong, wrong, fewestOfAKind),
            "Run or label more cases.");
    }
    training.byToken = syllabus.byToken;
    return detector.fit(examples, training);
}

} // namespace

Learnt fitOnAll(const Syllabus& syllabus, const TokenDetector& detector, Training training) {
    return fitWithout(foldCount, syllabus, detector, std::move(training));
}

std::vector<Marks> marksOutOfFold(const Syllabus& syllabus, const TokenDetector& detector,
                                  const FoldOptions& options,
                                  const std::function<void(double)>& onProgress) {
    std::vector<Marks> marks(syllabus.specimens.size());
    SharedProgress progress(foldCount, onProgress);
    sideBySide(foldCount, options, [&](std::size_t fold) {
        std::vector<std::size_t> places;
        std::vector<Traced> held;
        for (std::size_t at = 0; at < marks.size(); ++at) {
            if (const auto& example = syllabus.specimens[at].example;
                example.group % foldCount == fold) {
                places.push_back(at);
                held.push_back(static_cast<const Traced&>(example));
            }
        }
        if (held.empty()) {
            return;
        }
        const Learnt learnt = fitWithout(static_cast<std::uint32_t>(fold), syllabus, detector,
                                         {.onProgress = progress.of(fold), .stop = options.stop});
        const std::vector<Marks> own = detector.mark(learnt, held);
        for (std::size_t at = 0; at < places.size(); ++at) {
            marks[places[at]] = own.at(at);
        }
    });
    return marks;
}

} // namespace cebag
