#include "core/report/wording.h"

#include <algorithm>
#include <cmath>
#include <format>

namespace cebag {

namespace {

std::string withCommas(std::size_t count) {
    return count < 1000 ? std::to_string(count)
                        : std::format("{},{:03}", withCommas(count / 1000), count % 1000);
}

} // namespace

std::string counted(std::size_t count, const std::string& noun) {
    return withCommas(count) + ' ' + noun + (count == 1 ? "" : "s");
}

std::string listed(std::span<const std::string> items) {
    const bool commas = std::ranges::any_of(
        items, [](const std::string& item) { return item.find(", ") != std::string::npos; });
    const char* between = commas ? "; " : ", ";
    const char* beforeLast = commas ? "; and " : " and ";
    std::string list;
    for (std::size_t i = 0; i < items.size(); ++i) {
        if (i > 0) {
            list += i + 1 == items.size() ? beforeLast : between;
        }
        list += items[i];
    }
    return list;
}

std::string decimal(double value, int decimals, bool plus) {
    std::string digits = std::format("{:.{}f}", std::abs(value), decimals);
    if (digits.find_first_not_of("0.") == std::string::npos || (value > 0 && !plus)) {
        return digits;
    }
    return (value < 0 ? "−" : "+") + digits;
}

std::string describe(const std::optional<Estimate>& estimate, bool difference) {
    if (!estimate) {
        return "–";
    }
    std::string text = decimal(estimate->value, 3, difference);
    if (const std::optional<Interval>& interval = estimate->interval) {
        text += std::format(" [{}, {}]", decimal(interval->low, 3, difference),
                            decimal(interval->high, 3, difference));
    }
    return text;
}

std::string fullTitleOf(const RunHeader& header) {
    std::string setting = titleOf(header);
    if (!header.caveat.empty()) {
        setting += " (" + header.caveat + ')';
    }
    if (header.shard.count > 1) {
        setting += std::format(", only a part of the run (shard {}/{})", header.shard.index,
                               header.shard.count);
    }
    return setting;
}

std::string captionOf(const Report& report) {
    const std::size_t all = report.run->trials.size();
    const CaseCounts& counts = report.counts;
    return std::format("{}. {}{}{}, {} hallucinated. Labels: {}.", fullTitleOf(report.run->header),
                       counts.compared == all ? "" : withCommas(counts.compared) + " of ",
                       counted(all, "case"), counts.pending > 0 ? " so far" : "",
                       withCommas(counts.hallucinated), report.labeller);
}

std::string unitOf(const std::string& groupedBy) {
    return groupedBy.empty() ? "case" : groupedBy;
}

std::string describe(const CaseCounts& counts, const std::string& groupedBy) {
    const auto named = [](std::initializer_list<std::pair<std::size_t, const char*>> parts) {
        std::vector<std::string> items;
        for (const auto& [count, name] : parts) {
            if (count > 0) {
                items.push_back(withCommas(count) + ' ' + name);
            }
        }
        return listed(items);
    };
    std::string text = counts.compared == 0 ? "No case" : counted(counts.compared, "case");
    if (counts.groups > 0 && unitOf(groupedBy) != "case") {
        text += " from " + counted(counts.groups, groupedBy);
    }
    text += " compared";
    if (const std::string among =
            named({{counts.hallucinated, "hallucinated"}, {counts.truncated, "cut short"}});
        !among.empty()) {
        text += ", " + among;
    }
    if (const std::string others = named({{counts.pending, "pending"},
                                          {counts.failed, "failed"},
                                          {counts.unlabelled, "unlabelled"},
                                          {counts.unscored, "not scored by every detector"}});
        !others.empty()) {
        text += "; besides them, " + others;
    }
    return text + '.';
}

std::string describe(const Agreement& agreement) {
    if (agreement.reviewed == 0) {
        return {};
    }
    const std::string reviewed = counted(agreement.reviewed, "answer") + " reviewed";
    if (agreement.both == 0) {
        return reviewed + ", none with a labeller's label to compare.";
    }
    return std::format("{}; the labeller agrees on {} of the {} that it labelled ({}).", reviewed,
                       withCommas(agreement.agreed), withCommas(agreement.both),
                       agreement.kappa ? "Cohen's κ " + decimal(*agreement.kappa, 2)
                                       : "Cohen's κ is undefined with one class");
}

} // namespace cebag
