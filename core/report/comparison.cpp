#include "core/report/comparison.h"

#include "core/report/groups.h"
#include "core/report/wording.h"

#include <algorithm>
#include <deque>
#include <format>
#include <unordered_map>

namespace cebag {

namespace {

using Pairs = std::vector<Comparison::Pair>;

/// Two datasets may well give one number to the same question on different images.
bool isSame(const Trial& one, const Trial& other) {
    return one.question == other.question &&
           (one.reference == other.reference || !one.reference || !other.reference) &&
           (one.imageIds == other.imageIds || one.imageIds.empty() || other.imageIds.empty());
}

Pairs pairsOf(const Run& first, const Run& second) {
    const auto answered = [](const Trial& trial) { return trial.seen && trial.failure.empty(); };
    std::unordered_map<std::string_view, std::size_t> places;
    for (std::size_t i = 0; i < second.trials.size(); ++i) {
        if (answered(second.trials[i])) {
            places.emplace(second.trials[i].id, i);
        }
    }
    Pairs pairs;
    for (std::size_t i = 0; i < first.trials.size(); ++i) {
        const Trial& trial = first.trials[i];
        const auto place = places.find(trial.id);
        if (answered(trial) && place != places.end() &&
            isSame(trial, second.trials[place->second])) {
            pairs.push_back({i, place->second});
        }
    }
    return pairs;
}

std::vector<std::size_t> sideOf(const Pairs& pairs, std::size_t Comparison::Pair::* side) {
    std::vector<std::size_t> trials(pairs.size());
    std::ranges::transform(pairs, trials.begin(), side);
    return trials;
}

std::string summaryOf(const Report& first, const Report& second, const Pairs& pairs,
                      const Pairs& labelled) {
    if (pairs.empty()) {
        return "The runs have no answered case in common. Cases are paired by id and question.";
    }
    const auto alike = std::ranges::count_if(pairs, [&](const Comparison::Pair& pair) {
        return first.run->trials[pair.first].seen->evidence.answer ==
               second.run->trials[pair.second].seen->evidence.answer;
    });
    std::string summary = std::format("Both runs answered {}, {} in the same words.",
                                      counted(pairs.size(), "case"), alike);
    if (labelled.empty()) {
        return summary + " None has a label in both.";
    }
    std::array<std::size_t, 4> kinds{};
    for (const auto& [one, other] : labelled) {
        ++kinds[(isHallucinated(first, one) ? 2 : 0) + (isHallucinated(second, other) ? 1 : 0)];
    }
    summary +=
        std::format(" Of {} labelled in both, correct in both: {}; in the first only: {}; in "
                    "the second only: {}; in neither: {}.",
                    labelled.size(), kinds[0], kinds[1], kinds[2], kinds[3]);
    if (first.run->header.labelling != second.run->header.labelling) {
        summary += " The runs have different labellers, which alone can make them differ.";
    }
    return summary;
}

} // namespace

Comparison compare(const Report& first, const Report& second, const ReportOptions& options) {
    Comparison comparison{.pairs = pairsOf(*first.run, *second.run)};
    Pairs labelled = comparison.pairs;
    std::erase_if(labelled, [&](const Comparison::Pair& pair) {
        return !first.labels[pair.first] || !second.labels[pair.second];
    });
    Pairs compared = labelled;
    std::erase_if(compared, [&](const Comparison::Pair& pair) {
        return !std::ranges::binary_search(first.compared, pair.first) ||
               !std::ranges::binary_search(second.compared, pair.second);
    });
    comparison.summary = summaryOf(first, second, comparison.pairs, labelled);

    // A case is in the same group on both sides, so that it is resampled as a pair.
    const auto firstGroups = groupNumbers(*first.run, sideOf(labelled, &Comparison::Pair::first));
    std::vector<std::uint32_t> secondGroups(second.run->trials.size());
    for (const auto& [one, other] : labelled) {
        secondGroups[other] = firstGroups[one];
    }

    TextTable& table = comparison.table;
    table.caption = std::format("First: {}; labels: {}. Second: {}; labels: {}.",
                                fullTitleOf(first.run->header), first.labeller,
                                fullTitleOf(second.run->header), second.labeller);
    table.headers = {"Measure", "Cases", "First", "Second", "Second less first"};
    std::deque<Ranking> rankings;
    std::vector<Statistic> statistics;
    const auto addRow = [&](const std::string& title, Metric metric, const Pairs& pairs,
                            const Scores& firstScores, const Scores& secondScores) {
        table.rows.push_back({{title}, {std::to_string(pairs.size())}});
        rankings.push_back(
            rankingOf(first, firstScores, sideOf(pairs, &Comparison::Pair::first), firstGroups));
        statistics.push_back({&rankings.back(), metric});
        rankings.push_back(rankingOf(second, secondScores, sideOf(pairs, &Comparison::Pair::second),
                                     secondGroups));
        statistics.push_back({&rankings.back(), metric});
    };
    addRow("Share of correct answers", Metric::ShareRight, labelled, Scores(first.labels.size(), 0),
           Scores(second.labels.size(), 0));
    for (const DetectorReport& detector : first.detectors) {
        const DetectorReport* other = second.find(detector.name);
        if (other != nullptr && detector.missing.empty() && other->missing.empty()) {
            addRow("AUC of " + detector.title, Metric::Auc, compared, detector.scores,
                   other->scores);
        }
    }

    const std::vector<Resampled> results =
        bootstrap(statistics, {options.resamples, options.threads, options.stop});
    for (std::size_t row = 0; row < table.rows.size(); ++row) {
        const Resampled& one = results[2 * row];
        const Resampled& other = results[2 * row + 1];
        table.rows[row].insert(table.rows[row].end(),
                               {{describe(estimateOf(one))},
                                {describe(estimateOf(other))},
                                {describe(estimateOf(differenceOf(other, one)), true)}});
    }
    return comparison;
}

} // namespace cebag
