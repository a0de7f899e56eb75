#include "core/audit/markers.h"

#include "core/audit/citations.h"
#include "core/audit/conflicts.h"
#include "core/audit/pattern.h"

#include <algorithm>
#include <cmath>
#include <format>

namespace cebag::audit {

namespace {

const Pattern& hedges() {
    static const Pattern pattern(R"(\b(?:may(?!\s\d)|might|could|suggest(?:s|ed|ive|ing)?|
        appears?|seems?|possibl[ey]|(?<!more\s)(?<!less\s)(?:un)?likely|probabl[ey]|potentially|
        perhaps|presumably|suspicious\sfor|can(?:not|'t)\s(?:be\s)?(?:exclude|rule)d?(?:\sout)?)\b
        | 可能 | 考虑 | 疑似 | 不除外 | 不排除)");
    return pattern;
}

const Pattern& doubts() {
    static const Pattern pattern(R"(\b(?:unclear|uncertain|unknown|unsure|indeterminate|equivocal|
        inconclusive|not\s(?:sure|certain|known)|can(?:not|'t)\s(?:tell|say|(?:be\s)?determined?))\b
        | 不确定 | 无法确定 | 无法判断)");
    return pattern;
}

} // namespace

ClaimStance stanceIn(std::string_view claim) {
    if (doubts().occursIn(claim)) {
        return ClaimStance::Uncertain;
    }
    return hedges().occursIn(claim) ? ClaimStance::Hedged : ClaimStance::Certain;
}

void markWording(Audit& audit, std::string_view answer) {
    static const Pattern overconfident(
        R"((?<!not\s)\b(?:(?:always|never|definite(?:ly)?|definitively|
        certainly|undoubtedly|unquestionably|unequivocal(?:ly)?|invariably|absolutely|obviously|
        guarantee[ds]?|prove[ns]|completely|entirely|solely|exclusively|universally|primarily|
        directly|strongly|significantly|consistently|essential|without\s(?:a\s|any\s)?doubt|no\sdoubt|
        in\sall\s(?:cases|patients))\b|100\s?%) | 绝对 | 肯定 | 一定 | 毫无疑问)");
    for (const auto& [pattern, kind] : {std::pair(&overconfident, MarkerKind::Overconfident),
                                        {&hedges(), MarkerKind::Hedging},
                                        {&doubts(), MarkerKind::Hedging}}) {
        for (const TextSpan& span : pattern->allIn(answer)) {
            audit.markers.push_back({kind, span});
        }
    }
}

void markNumbers(Audit& audit, const Claim& claim, std::string_view answer,
                 std::span<const ExhibitPointer> exhibits) {
    static const Pattern number(R"((?<![\w.-])\d+(?:[.,]\d+)*(?:\s?(?:-|–|to)\s?\d+(?:[.,]\d+)*)?
        (?:\s?(?:%|°[CF]?|毫米|厘米|毫克|毫升|(?:µ|μ)[gml]|
                 (?:[mckn]?[gml]|mcg|mmol|mmhg|m?gy|msv|hu|iu|units?|percent|
                    (?:minute|hour|day|week|month|year)s?)\b)(?:/[a-z]+)?)?)");
    const std::string_view text = claim.span.in(answer);
    const std::vector<Citation> citations = citationsIn(text);
    for (const TextSpan& span : number.allIn(text)) {
        const auto cites = [&](const Citation& citation) { return citation.span.overlaps(span); };
        const auto gives = [&, said = clinical::readingOf(span.in(text))](
                               const ExhibitPointer& exhibit) {
            return std::ranges::any_of(exhibit->sentences, [&](const Exhibit::Sentence& sentence) {
                return givesNumbers(sentence.reading, said);
            });
        };
        if (std::ranges::none_of(citations, cites) && std::ranges::none_of(exhibits, gives)) {
            audit.markers.push_back({MarkerKind::UnsourcedNumber, span.shifted(claim.span.start)});
        }
    }
}

void markAgainstImage(Audit& audit, std::string_view answer, std::span<const AnswerToken> tokens) {
    std::string spelt;
    std::vector<std::pair<TextSpan, double>> gains;
    for (const AnswerToken& token : tokens) {
        if (token.scored && !token.stop) {
            gains.emplace_back(TextSpan{0, token.text.size()}.shifted(spelt.size()),
                               token.logp - token.logpText);
            spelt += token.text;
        }
    }
    const std::size_t lead = spelt.find(answer);
    for (const Claim& claim : audit.claims) {
        double gain = 0;
        for (const auto& [span, own] : gains) {
            gain += lead != std::string::npos && span.overlaps(claim.span.shifted(lead)) ? own : 0;
        }
        constexpr double muchLessLikely = 3;
        if (gain < -std::log(muchLessLikely) && !claim.components.empty() &&
            claim.verdict != ClaimVerdict::Supported) {
            audit.markers.push_back(
                {MarkerKind::AgainstImage, claim.span,
                 std::format("{:.2g} times as likely as without the image", std::exp(gain))});
            audit.types.insert(FaultType::Imaging);
        }
    }
}

} // namespace cebag::audit
