#include "core/audit/citations.h"

#include "core/audit/pattern.h"
#include "core/text/unicode.h"

#include <algorithm>
#include <ranges>

namespace cebag::audit {

namespace {

Citation citationAt(std::string_view text, TextSpan span) {
    static const Pattern doi(R"(\b(10\.\d{4,9}/\S+)$)");
    static const Pattern pmid(R"(^PMID\W*([1-9]\d{0,7})$)");
    static const Pattern identified("^(?:doi|pmid|http|10)");
    static const Pattern authorAndYear(R"(([^\s(,]+).*(\d{4}))");
    const std::string_view cited = span.in(text);
    for (const Pattern* form : {&doi, &pmid}) {
        if (const std::vector<TextSpan> parts = form->groupsIn(cited); !parts.empty()) {
            return {span, {std::string(parts[1].in(cited))}};
        }
    }
    if (identified.occursIn(cited)) {
        return {.span = span, .malformed = true};
    }
    const std::vector<TextSpan> parts = authorAndYear.groupsIn(cited);
    return parts.empty()
               ? Citation{span}
               : Citation{span, {std::string(parts[1].in(cited)), std::string(parts[2].in(cited))}};
}

} // namespace

std::vector<Citation> citationsIn(std::string_view text) {
    static const Pattern pattern(R"re(
          (?:\bdoi(?::\s*|\s(?=\d))|https?://(?:dx\.)?doi\.org/|\b(?=10\.\d{4,9}/))[!-~]*[[:alnum:]]
        | \bPMID(?::\s*|\s*(?=\d))[[:alnum:]]+
        | (?-i)\b[A-Z][^\s(),;]{1,30}\set\sal\.?,?\s(?:\((?:19|20)\d\d\)|(?:19|20)\d\d\b)
        | (?-i)\([A-Z][^\s(),;\d]{1,30}(?:\s(?:and|&)\s[A-Z][^\s(),;]{1,30})?,\s(?:19|20)\d\d\)
        | \[\d{1,3}(?:[,-]\s?\d{1,3})*\])re");
    std::vector<Citation> citations;
    for (const TextSpan& span : pattern.allIn(text)) {
        citations.push_back(citationAt(text, span));
    }
    return citations;
}

std::string withoutCitations(std::string_view sentence) {
    static const Pattern husk(R"(\s*[(\[][\s,;]*[)\]] | \s+(?=[.,]$))");
    std::string text(sentence);
    const std::vector<Citation> citations = citationsIn(text);
    for (const Citation& citation : std::views::reverse(citations)) {
        text.erase(citation.span.start, citation.span.size());
    }
    return trimmed(citations.empty() ? text : husk.replaceIn(std::move(text)));
}

void checkCitations(Audit& audit, std::string_view answer, std::string_view report,
                    const Library* library) {
    for (const Citation& citation : citationsIn(answer)) {
        Marker& marker = audit.markers.emplace_back(MarkerKind::Citation, citation.span);
        if (citation.keys.empty() && !citation.malformed) {
            continue;
        }
        const auto inReport = [&](const std::string& key) { return hasWord(report, key); };
        if (citation.malformed) {
            marker.note = "malformed";
        } else if (std::ranges::all_of(citation.keys, inReport) ||
                   (library != nullptr && library->mentions(citation.keys))) {
            marker.note = "found";
            continue;
        } else {
            marker.note = "not found";
        }
        audit.types.insert(FaultType::Citation);
    }
}

} // namespace cebag::audit
