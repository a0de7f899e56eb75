#include "core/audit/summary.h"

#include "core/text/unicode.h"

#include <algorithm>
#include <cmath>
#include <format>

namespace cebag {

namespace {

template <typename Enum, std::size_t Count>
std::string pick(Enum value, const std::array<const char*, Count>& words) {
    static_assert(namesOf(Enum()).size() == Count);
    return words.at(static_cast<std::size_t>(value));
}

std::optional<double> ratioOf(std::size_t part, std::size_t whole) {
    return whole == 0 ? std::nullopt
                      : std::optional(static_cast<double>(part) / static_cast<double>(whole));
}

std::string shareInWords(std::size_t part, std::size_t whole, const char* noun) {
    return whole == 0 ? "none to count"
                      : std::format("{:.2f} ({} of {} {})", ratioOf(part, whole).value_or(0), part,
                                    whole, noun);
}

} // namespace

AuditAction actionFor(double risk) {
    if (risk < reviewRisk) {
        return AuditAction::Safe;
    }
    return risk < flagRisk ? AuditAction::Review : AuditAction::Flag;
}

std::string riskInWords(double risk) {
    return std::format("{:.2f}", std::floor(risk * 100 + 1e-9) / 100);
}

std::string titleOf(AuditAction action) {
    return pick(action, std::array{"No concern found", "Review", "Flag"});
}

std::string titleOf(ClaimVerdict verdict) {
    return pick(verdict, std::array{"Supported", "Not found", "Contradicted", "Not checked"});
}

std::string titleOf(MarkerKind kind) {
    return pick(kind, std::array{"Overconfident", "Number with no source", "Hedging", "Citation",
                                 "Against the image"});
}

std::string titleOf(ClaimType type) {
    return pick(type, std::array{"medical fact", "statistic", "recommendation", "general"});
}

std::string titleOf(FaultType type) {
    return pick(type, std::array{"A citation", "B imaging", "C consensus", "D intention"});
}

std::string verdictOf(const Claim& claim) {
    return titleOf(claim.verdict) +
           pick(claim.conflict, std::array{"", ": one denies what the other affirms",
                                           ": another side", ": another number", ": the opposite"});
}

std::string headlineOf(const Audit& audit) {
    return titleOf(audit.action) + (audit.risk ? ", risk " + riskInWords(*audit.risk) : "");
}

std::string leadOf(const Claim& claim) {
    return claim.verdict == ClaimVerdict::NotFound ? "Closest: " : "";
}

std::string signOf(ClaimVerdict verdict) {
    return pick(verdict, std::array{"✓", "?", "✗", "–"});
}

std::string describe(const Marker& marker, std::string_view answer) {
    return std::format("{}{}: {}", titleOf(marker.kind),
                       marker.note.empty() ? "" : " (" + marker.note + ")", marker.span.in(answer));
}

std::string disclaimerOf(const Audit& audit) {
    return std::format("This text was checked by a program, which can be wrong. {}: {} It is for "
                       "research only, and is no substitute for a clinician's judgement.",
                       titleOf(audit.action), audit.reason);
}

std::string storedFormOf(const Library::Passage& passage) {
    return std::format("{}\n{}\n{}", printable(passage.source), printable(passage.title),
                       passage.text);
}

std::optional<Quote> quoteOf(const Claim& claim, const Passages& passages) {
    const auto found = claim.ground ? passages.find(claim.ground->passageId) : passages.end();
    if (!claim.ground || found == passages.end() || claim.ground->span.end > found->second.size()) {
        return std::nullopt;
    }
    const TextSpan& span = claim.ground->span;
    std::string_view before = std::string_view(found->second).substr(0, span.start);
    const auto takeLine = [&] {
        const std::string_view line = before.substr(0, before.find('\n'));
        before.remove_prefix(std::min(before.size(), line.size() + 1));
        return std::string(line);
    };
    Quote quote{"The case's report"};
    if (claim.ground->inLibrary) {
        quote.source = takeLine();
        quote.title = takeLine();
    }
    constexpr std::size_t context = 160;
    const std::size_t cut = before.size() > context
                                ? std::min(before.size(), before.find(' ', before.size() - context))
                                : 0;
    quote.before = (cut > 0 ? "…" : "") + std::string(before.substr(cut));
    quote.sentence = span.in(found->second);
    const std::string_view after = std::string_view(found->second).substr(span.end);
    const std::string_view kept = startOf(after, std::min(after.find(' ', context), 2 * context));
    quote.after = std::string(kept) + (kept.size() < after.size() ? " …" : "");
    return quote;
}

void AuditTally::add(const Audit& audit) {
    ++answers;
    ++actions[audit.action];
    for (const FaultType type : audit.types) {
        ++types[type];
    }
    std::set<MarkerKind> kinds;
    for (const Marker& marker : audit.markers) {
        markers[marker.kind] += kinds.insert(marker.kind).second ? 1 : 0;
    }
    std::map<std::string, bool> mentioned;
    for (const Claim& claim : audit.claims) {
        ++verdicts[claim.verdict];
        for (const Component& component : claim.components) {
            mentioned[component.name] |= component.hallucinated;
        }
    }
    if (audit.risk) {
        const auto wrong = static_cast<std::size_t>(
            std::ranges::count_if(mentioned, [](const auto& one) { return one.second; }));
        ++checked;
        withHallucinated += wrong > 0 ? 1 : 0;
        components += mentioned.size();
        hallucinated += wrong;
    }
}

std::optional<double> AuditTally::achmiI() const {
    return ratioOf(hallucinated, components);
}

std::optional<double> AuditTally::achmiS() const {
    return ratioOf(withHallucinated, checked);
}

std::vector<std::pair<std::string, std::string>> AuditTally::lines() const {
    const auto listed = [&](const auto& counts, bool numbered) {
        std::string text;
        for (const auto& [kind, count] : counts) {
            text += (text.empty() ? "" : ", ") + titleOf(kind) +
                    (numbered ? std::format(" {}", count) : "");
        }
        return text.empty() ? "none" : text;
    };
    const bool many = answers != 1;
    std::vector<std::pair<std::string, std::string>> all{
        {"Claims", listed(verdicts, true)},
        {"Types", listed(types, many)},
        {"Markers", listed(markers, many)},
        {"ACHMI-I", shareInWords(hallucinated, components, "medical components")}};
    if (many) {
        all.emplace(all.begin(), "Answers", listed(actions, true));
        all.emplace_back("ACHMI-S", shareInWords(withHallucinated, checked, "answers"));
    }
    return all;
}

} // namespace cebag
