#include "core/report/groups.h"

namespace cebag {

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
