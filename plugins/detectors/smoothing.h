#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

namespace cebag::detectors {

/// Forward-backward over a chain of two states, each of which stays with this probability. It takes
/// and gives log-odds.
inline std::vector<float> smoothed(std::span<const float> marks, double stay) {
    const auto passed = [stay](double odds) {
        return 2 * std::atanh((2 * stay - 1) * std::tanh(odds / 2));
    };
    std::vector<float> posterior(marks.begin(), marks.end());
    double forward = 0;
    double backward = 0;
    for (std::size_t at = 0; at < marks.size(); ++at) {
        const std::size_t mirrored = marks.size() - 1 - at;
        posterior[at] += static_cast<float>(forward);
        posterior[mirrored] += static_cast<float>(backward);
        forward = passed(forward + marks[at]);
        backward = passed(backward + marks[mirrored]);
    }
    return posterior;
}

} // namespace cebag::detectors
