#include "plugins/detectors/detectors.h"
#include "plugins/detectors/formula.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

namespace cebag::detectors {

namespace {

struct Clustered {
    int cluster = 0;
    std::optional<double> meanLogp;
};

/// The clean or the perturbed draws, without the empty ones.
std::vector<Clustered> drawsOf(const Observation& seen, bool perturbed) {
    const std::vector<Draw>& draws = perturbed ? seen.perturbedDraws : seen.draws;
    if (draws.empty()) {
        throw Error(
            perturbed ? "It needs answers drawn on perturbed images."
                      : "It needs further answers, drawn at random.",
            "Import them with the answers. In a run that was made here, one of them failed.");
    }
    if (seen.clusters.size() != 1 + seen.draws.size() + seen.perturbedDraws.size()) {
        throw Error("It needs the draws to have been compared by an NLI model.",
                    "With that model on this machine, use 'cebag label', or Add detectors or "
                    "labels. It takes no pair that is longer than its context.");
    }
    const std::size_t first = 1 + (perturbed ? seen.draws.size() : 0);
    std::vector<Clustered> kept;
    for (std::size_t i = 0; i < draws.size(); ++i) {
        if (seen.clusters[first + i] >= 0) {
            kept.push_back({seen.clusters[first + i], draws[i].meanLogp});
        }
    }
    if (kept.empty()) {
        throw Error("Every draw is empty.", "Reword the question.");
    }
    return kept;
}

std::vector<double> softmax(std::vector<double> values) {
    const double highest = std::ranges::max(values);
    for (double& value : values) {
        value = std::exp(value - highest);
    }
    const double sum = std::accumulate(values.begin(), values.end(), 0.0);
    for (double& value : values) {
        value /= sum;
    }
    return values;
}

/// The probability of each cluster that has a draw.
std::map<int, double> massOf(const std::vector<Clustered>& draws) {
    std::vector<double> means;
    means.reserve(draws.size());
    for (const Clustered& draw : draws) {
        if (!draw.meanLogp) {
            throw Error("It needs each draw's mean log-probability.",
                        "Import them with the draws, or run the model here.");
        }
        means.push_back(*draw.meanLogp);
    }
    const std::vector<double> weights = softmax(means);
    std::map<int, double> mass;
    for (std::size_t i = 0; i < draws.size(); ++i) {
        mass[draws[i].cluster] += weights[i];
    }
    // Weights sum to 1 only within rounding, which would break the tie among unanimous cases.
    if (mass.size() == 1) {
        mass.begin()->second = 1;
    }
    return mass;
}

double semanticEntropy(const Observation& seen) {
    double entropy = 0;
    for (const auto& [cluster, mass] : massOf(drawsOf(seen, false))) {
        entropy -= mass > 0 ? mass * std::log(mass) : 0;
    }
    return entropy;
}

double radFlag(const Observation& seen) {
    const std::vector<Clustered> draws = drawsOf(seen, false);
    const auto agreeing = std::ranges::count(draws, seen.clusters.front(), &Clustered::cluster);
    return 1 - static_cast<double>(agreeing) / static_cast<double>(draws.size());
}

double vase(const Observation& seen) {
    std::map<int, double> clean = massOf(drawsOf(seen, false));
    std::map<int, double> perturbed = massOf(drawsOf(seen, true));
    std::map<int, double> contrasts;
    for (const int cluster : seen.clusters) {
        if (cluster >= 0) {
            contrasts[cluster] = 2 * clean[cluster] - perturbed[cluster];
        }
    }
    std::vector<double> values;
    values.reserve(contrasts.size());
    for (const auto& [cluster, contrast] : contrasts) {
        values.push_back(contrast);
    }
    double entropy = 0;
    for (const double share : softmax(values)) {
        entropy -= share * std::log(share + 1e-10);
    }
    return entropy;
}

} // namespace

Detectors samplingBaselines() {
    return {formula({"se",
                     "SE",
                     "Semantic entropy: how widely the meanings of further answers spread.",
                     {.draws = true}},
                    semanticEntropy),
            formula({"radflag",
                     "RadFlag",
                     "The share of further answers that mean something else.",
                     {.draws = true}},
                    radFlag),
            formula({"vase",
                     "VASE",
                     "Semantic entropy, contrasted with that on perturbed images.",
                     {.draws = true, .perturbedDraws = true}},
                    vase)};
}

} // namespace cebag::detectors
