#include "core/audit/dosing.h"

#include "core/audit/pattern.h"

#include <algorithm>
#include <format>

namespace cebag::audit {

namespace {

const Pattern& doses() {
    static const Pattern pattern(
        R"((\bby\s)?(\d[\d.,]*\s?(?:[mnu]?g|(?:µ|μ|mc)g|(?:milli|micro)?grams?|ml|iu|units?|meq))
        ((?:(?:/|\sper\s)(?:kg|kilogram|lb|m2|m²|h|hr|hour|min|minute))*)(?![\w/]))");
    return pattern;
}

struct Dose {
    clinical::Reading amount;
    std::string basis; ///< What it is per, and whether it is a change.
};

std::vector<Dose> dosesIn(std::string_view text) {
    static const std::array<std::pair<Pattern, const char*>, 5> bases{
        {{Pattern("kg|kilogram"), "kg "},
         {Pattern("lb"), "lb "},
         {Pattern("m2|m²"), "m2 "},
         {Pattern(R"(\bh)"), "h "},
         {Pattern("min"), "min "}}};
    std::vector<Dose> found;
    for (const TextSpan& span : doses().allIn(text)) {
        const std::string_view words = span.in(text);
        const std::vector<TextSpan> parts = doses().groupsIn(words);
        Dose& dose = found.emplace_back(clinical::readingOf(parts.at(2).in(words)),
                                        parts[1].size() > 0 ? "by " : "");
        for (const auto& [pattern, name] : bases) {
            dose.basis += pattern.occursIn(parts[3].in(words)) ? name : "";
        }
    }
    return found;
}

} // namespace

bool givesDose(std::string_view text) {
    return doses().occursIn(withIntervals(std::string(text)));
}

std::string withIntervals(std::string text) {
    static const auto frequencies = [] {
        const auto times = [](const char* count, const char* latin) {
            return Pattern(std::format(R"(\b(?:(?:{})(?:\s(?:a|per|each)\sday|\sdaily|/day)|{})\b)",
                                       count, latin));
        };
        return std::array<std::pair<Pattern, const char*>, 6>{
            {{times(R"((?:four|4)\stimes)", "qid|qds"), "every 6 hours"},
             {times(R"((?:three|3)\stimes)", "tid|tds"), "every 8 hours"},
             {times(R"(twice|(?:two|2)\stimes)", "bid|bd"), "every 12 hours"},
             {Pattern(R"((?<!times)(?:(?:\sonce)?\s(?:daily|(?:a|per|each|every)\sday)|/day)\b)"),
              " every 24 hours"},
             {Pattern(
                  R"((?<!times)(?<!twice)(?:(?:\sonce)?\s(?:weekly|(?:a|per|each|every)\sweek)|/week)\b)"),
              " every 7 days"},
             {Pattern(R"(\bq(?=\d{1,2}\s?h\b))"), "every "}}};
    }();
    for (const auto& [pattern, interval] : frequencies) {
        text = pattern.replaceIn(std::move(text), interval);
    }
    return text;
}

void compareDoses(Comparison& found, std::string_view claim, std::string_view passage) {
    const std::vector<Dose> given = dosesIn(passage);
    const std::vector<Dose> said = dosesIn(claim);
    for (const Dose& dose : said) {
        bool sameAmount = false;
        bool sameBasis = false;
        for (const Dose& own : given) {
            const bool same = givesNumbers(own.amount, dose.amount);
            sameAmount = sameAmount || same;
            sameBasis = sameBasis || (same && own.basis == dose.basis);
        }
        if (sameAmount && !sameBasis) {
            found.conflicts.insert(Conflict::Number);
        }
    }
    // What is taken at a time then needs arithmetic, which is left to a reviewer.
    static const Pattern worked(
        R"(\bdivided\b | \b(?:[2-9]|two|three|four|half\sa)\s(?:tablet|capsule|puff))");
    found.elsewhere |= !said.empty() && worked.occursIn(passage) != worked.occursIn(claim);
}

} // namespace cebag::audit
