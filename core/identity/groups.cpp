#include "core/identity/groups.h"

#include <algorithm>
#include <numeric>
#include <unordered_map>

namespace cebag {

void assignGroups(std::vector<Trial>& trials, const std::vector<std::vector<std::string>>& links) {
    std::vector<std::size_t> parents(trials.size());
    std::iota(parents.begin(), parents.end(), 0);
    std::vector<std::size_t> byId = parents;
    const auto rootOf = [&](std::size_t trial) {
        while (parents[trial] != trial) {
            trial = parents[trial] = parents[parents[trial]];
        }
        return trial;
    };
    std::unordered_map<std::string_view, std::size_t> firstWith;
    for (std::size_t trial = 0; trial < trials.size(); ++trial) {
        for (const std::string& link : links[trial]) {
            const std::size_t root = rootOf(firstWith.try_emplace(link, trial).first->second);
            parents[rootOf(trial)] = root;
        }
    }
    std::ranges::sort(byId, {},
                      [&](std::size_t trial) { return std::string_view(trials[trial].id); });
    std::unordered_map<std::size_t, std::size_t> numbers;
    for (const std::size_t trial : byId) {
        const auto number = numbers.try_emplace(rootOf(trial), numbers.size() + 1).first;
        trials[trial].group = "group-" + std::to_string(number->second);
    }
}

} // namespace cebag
