#include "core/training/span_study.h"

#include <algorithm>
#include <deque>
#include <format>
#include <numeric>
#include <random>
#include <set>

namespace cebag {

namespace {

using networks::Sample;

/// One way of scoring every sample by a network that has not seen its part.
struct Arm {
    std::string name;
    networks::Recipe recipe;
    std::uint64_t seed = 0;
    const std::vector<Sample>* samples = nullptr;
    std::vector<std::size_t> parts; ///< For each sample.
    std::vector<std::vector<float>> marks;
};

Sample scrambled(const Sample& sample, std::mt19937_64& random) {
    std::vector<std::pair<std::uint64_t, std::size_t>> order(sample.labels.size());
    for (std::size_t at = 0; at < order.size(); ++at) {
        order[at] = {random(), at};
    }
    std::ranges::sort(order);
    Sample other{.group = sample.group};
    for (const auto& [key, at] : order) {
        other.rows.addRow(sample.rows.row(at));
        other.labels.push_back(sample.labels[at]);
    }
    return other;
}

void holdOut(Arm& arm, std::size_t part, const Training& training) {
    std::vector<const Sample*> rest;
    std::vector<const Sample*> held;
    for (std::size_t at = 0; at < arm.parts.size(); ++at) {
        (arm.parts[at] == part ? held : rest).push_back(&(*arm.samples)[at]);
    }
    auto sample = held.begin();
    for (std::vector<float>& marks :
         marksOf(arm.recipe.layout, train(arm.recipe, rest, training), held)) {
        arm.marks[static_cast<std::size_t>(*sample++ - arm.samples->data())] = std::move(marks);
    }
}

std::optional<Estimate> aucOf(const Arm& arm, const FoldOptions& options) {
    std::vector<RankedCase> words;
    for (std::size_t at = 0; const Sample& sample : *arm.samples) {
        for (std::size_t word = 0; word < sample.labels.size(); ++word) {
            words.push_back({arm.marks[at][word], sample.labels[word] > 0, 0, sample.group});
        }
        ++at;
    }
    const Ranking ranking(std::move(words));
    return estimateOf(
        bootstrap(std::array{Statistic{&ranking}}, {2000, options.threads, options.stop}).front());
}

std::vector<std::size_t> partsByGenerator(const std::vector<std::string>& generators) {
    const std::set names(generators.begin(), generators.end());
    std::vector<std::size_t> parts(names.size() > 1 ? generators.size() : 0);
    for (std::size_t at = 0; at < parts.size(); ++at) {
        parts[at] =
            static_cast<std::size_t>(std::distance(names.begin(), names.find(generators[at])));
    }
    return parts;
}

} // namespace

SpanFindings studySpans(const SpanData& data, const SpanStudy& study, const FoldOptions& options,
                        const std::function<void(double)>& onProgress) {
    std::vector<std::size_t> folds(data.samples.size());
    std::ranges::transform(data.samples, folds.begin(),
                           [](const Sample& sample) { return sample.group % foldCount; });
    std::deque<Arm> arms;
    for (int seed = 0; seed < study.seeds; ++seed) {
        arms.push_back({std::format("GRU, seed {}", seed), data.recipe,
                        static_cast<std::uint64_t>(seed), &data.samples, folds});
    }
    std::vector<Sample> shuffled;
    if (study.controls) {
        std::mt19937_64 random(folds.size());
        std::ranges::transform(data.samples, std::back_inserter(shuffled),
                               [&](const Sample& sample) { return scrambled(sample, random); });
        arms.push_back({"Logistic regression on single words", {}, 0, &data.samples, folds});
        arms.push_back({"GRU, words shuffled", data.recipe, 0, &shuffled, folds});
        if (const auto parts = partsByGenerator(data.generators); !parts.empty()) {
            arms.push_back({"GRU, each generator held out but not its texts", data.recipe, 0,
                            &data.samples, parts});
        }
    }

    SpanFindings findings;
    std::vector<std::pair<Arm*, std::size_t>> fits{{nullptr, 0}};
    for (Arm& arm : arms) {
        arm.marks.resize(data.samples.size());
        for (const std::size_t part : std::set(arm.parts.begin(), arm.parts.end())) {
            fits.emplace_back(&arm, part);
        }
    }
    SharedProgress progress(fits.size(), onProgress);
    sideBySide(fits.size(), options, [&](std::size_t number) {
        const auto [arm, part] = fits[number];
        const Training training{arm ? arm->seed : 0, true, progress.of(number), options.stop};
        if (arm) {
            holdOut(*arm, part, training);
        } else {
            findings.learnt = train(data.recipe, networks::pointersTo(data.samples), training);
        }
    });
    for (const Arm& arm : arms) {
        findings.figures.push_back({arm.name, aucOf(arm, options)});
    }
    return findings;
}

} // namespace cebag
