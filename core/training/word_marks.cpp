#include "core/training/word_marks.h"

#include "core/networks/networks.h"
#include "core/text/unicode.h"

#include <format>

namespace cebag {

std::string nameOf(spans::FeatureSet set) {
    return std::format("{} {}", set == spans::FeatureSet::Published ? "published" : "extended",
                       spans::featuresVersion);
}

spans::FeatureSet featureSetOf(const Trained& trained) {
    const auto stored = trained.settings.find(setting::features);
    for (const spans::FeatureSet set :
         {spans::FeatureSet::Published, spans::FeatureSet::Extended}) {
        if (trained.detector == spanDetector && stored != trained.settings.end() &&
            stored->second == nameOf(set)) {
            return set;
        }
    }
    throw Error(std::format("This {} is no span detector whose features this version knows.",
                            trained.detector),
                "Give one that 'train --detector span' has saved.");
}

std::vector<MarkedWords> markWords(const Trained& trained, const std::string& context,
                                   std::span<const std::string> answers, Services& services,
                                   const std::stop_token& stop) {
    std::vector<MarkedWords> all;
    all.reserve(answers.size());
    for (const Result<Array>& features :
         featuresOf(context, answers, featureSetOf(trained), services, stop)) {
        const std::vector<TextSpan> words = wordSpansOf(answers[all.size()]);
        MarkedWords& marked = all.emplace_back();
        if (!features.ok()) {
            marked.failure = features.error().cause();
            continue;
        }
        const networks::Sample sample{features.value()};
        const auto marks = marksOf(networks::Layout::Span, trained.learnt, std::array{&sample});
        for (std::size_t at = 0; at < words.size(); ++at) {
            marked.words.push_back(
                {words[at], marks[0][at] - networks::thresholdIn(trained.learnt)});
        }
    }
    return all;
}

} // namespace cebag
