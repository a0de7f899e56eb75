#include "core/report/strata.h"

#include "core/report/groups.h"

#include <algorithm>
#include <bit>
#include <format>

namespace cebag {

namespace {

/// VQA-RAD has eleven. A column of free text would otherwise give a row for each case.
constexpr std::size_t mostTypes = 12;

std::vector<Stratum> byAnswerType(const Report& report) {
    std::vector<Stratum> parts{{.name = "Closed"}, {.name = "Open"}};
    for (const std::size_t i : report.compared) {
        if (const std::optional<bool>& closed = report.run->trials[i].closed) {
            parts[*closed ? 0 : 1].trials.push_back(i);
        }
    }
    return parts;
}

std::vector<Stratum> byQuestionType(const Report& report) {
    std::map<std::string, std::vector<std::size_t>> types;
    for (const std::size_t i : report.compared) {
        if (const std::string& type = report.run->trials[i].type; !type.empty()) {
            types[type].push_back(i);
        }
    }
    std::vector<Stratum> parts;
    parts.reserve(types.size());
    for (auto& [type, trials] : types) {
        parts.push_back({.name = type, .trials = std::move(trials)});
    }
    std::ranges::stable_sort(parts, std::greater(),
                             [](const Stratum& part) { return part.trials.size(); });
    if (parts.size() > mostTypes) {
        Stratum& others = parts[mostTypes - 1];
        others.name = std::format("{} other types", parts.size() - mostTypes + 1);
        for (const Stratum& part : std::span(parts).subspan(mostTypes)) {
            others.trials.insert(others.trials.end(), part.trials.begin(), part.trials.end());
        }
        std::ranges::sort(others.trials);
        parts.resize(mostTypes);
    }
    return parts;
}

std::size_t wordsIn(std::string_view text) {
    constexpr std::string_view space = " \t\r\n";
    std::size_t words = 0;
    for (std::size_t at = text.find_first_not_of(space); at != std::string_view::npos;
         at = text.find_first_not_of(space, text.find_first_of(space, at))) {
        ++words;
    }
    return words;
}

std::vector<Stratum> byLength(const Report& report) {
    const auto& trials = report.run->trials;
    const bool inWords = std::ranges::any_of(report.compared, [&](std::size_t i) {
        const auto& seen = trials[i].seen;
        return seen && seen->evidence.tokens.empty() && !seen->evidence.answer.empty();
    });
    const std::string unit = inWords ? " word" : " token";
    std::vector<Stratum> parts{{.name = "1" + unit},          {.name = "2" + unit + 's'},
                               {.name = "3–4" + unit + 's'},  {.name = "5–8" + unit + 's'},
                               {.name = "9–16" + unit + 's'}, {.name = "Over 16" + unit + 's'}};
    for (const std::size_t i : report.compared) {
        if (!trials[i].seen) {
            continue;
        }
        const Evidence& evidence = trials[i].seen->evidence;
        const std::size_t length = inWords ? wordsIn(evidence.answer)
                                           : static_cast<std::size_t>(std::ranges::count(
                                                 evidence.tokens, false, &AnswerToken::stop));
        if (length > 0) {
            parts[std::min<std::size_t>(std::bit_width(length - 1), parts.size() - 1)]
                .trials.push_back(i);
        }
    }
    return parts;
}

} // namespace

std::vector<Stratum> strataOf(const Report& report) {
    std::vector<Stratum> strata;
    const auto add = [&](const char* by, std::vector<Stratum> parts) {
        std::erase_if(parts, [](const Stratum& part) { return part.trials.empty(); });
        if (parts.size() < 2) {
            return;
        }
        for (Stratum& part : parts) {
            part.by = by;
            part.hallucinated = static_cast<std::size_t>(std::ranges::count_if(
                part.trials, [&](std::size_t i) { return isHallucinated(report, i); }));
            strata.push_back(std::move(part));
        }
    };
    add("Answer type", byAnswerType(report));
    add("Question type", byQuestionType(report));
    add("Answer length", byLength(report));
    return strata;
}

} // namespace cebag
