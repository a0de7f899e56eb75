#include "core/report/groups.h"

#include <algorithm>

namespace cebag {

std::vector<std::uint32_t> groupNumbers(const Run& run, std::span<const std::size_t> chosen) {
    const auto nameOf = [&](std::size_t index) {
        const Trial& trial = run.trials[index];
        return std::pair<bool, std::string_view>(trial.group.empty(),
                                                 trial.group.empty() ? trial.id : trial.group);
    };
    std::vector<std::size_t> sorted(chosen.begin(), chosen.end());
    std::ranges::sort(sorted, {}, nameOf);
    std::vector<std::uint32_t> numbers(run.trials.size());
    for (std::size_t i = 1; i < sorted.size(); ++i) {
        numbers[sorted[i]] =
            numbers[sorted[i - 1]] + (nameOf(sorted[i]) == nameOf(sorted[i - 1]) ? 0 : 1);
    }
    return numbers;
}

Ranking rankingOf(const Report& report, std::span<const std::optional<double>> scores,
                  std::span<const std::size_t> trials, std::span<const std::uint32_t> groups) {
    std::vector<RankedCase> cases;
    cases.reserve(trials.size());
    for (const std::size_t trial : trials) {
        const std::optional<Label>& label = report.labels[trial];
        if (const std::optional<double>& score = scores[trial]; score && label) {
            cases.push_back({*score, label->hallucinated == true, label->score, groups[trial]});
        }
    }
    return Ranking(std::move(cases));
}

bool isHallucinated(const Report& report, std::size_t trial) {
    const std::optional<Label>& label = report.labels[trial];
    return label && label->hallucinated == true;
}

} // namespace cebag
