#include "core/audit/extraction.h"

#include "core/audit/bare_answer.h"
#include "core/audit/citations.h"
#include "core/audit/markers.h"
#include "core/audit/pattern.h"
#include "core/clinical/question.h"
#include "core/library/passages.h"
#include "core/text/sentences.h"
#include "core/text/unicode.h"

#include <algorithm>

namespace cebag::audit {

namespace {

const Pattern& verbs() {
    static const Pattern pattern(R"(\b(?:is|are|was|were|has|have|had|can|cannot|could|may|might|
        should|must|will|would|does|do|did|shows?|causes?|measures?|appears?)\b)");
    return pattern;
}

bool assertsNothing(std::string_view sentence) {
    static const Pattern pattern(R"((?:\?|？)$ | ^[\w\s/*]{1,40}:\**$ | ^\*\*[A-Za-z\s]{1,30}\*\*$
        | ^(?:findings|impression|conclusion|summary|technique|comparison|history|references?)$
        | ^(?:所见|印象|结论|诊断)(?:：|:)?$ | ^[\s[:punct:]]*$
        | ^(?:sure|certainly|of\scourse|thank\syou|thanks|i\shope\s(?:this|that)\shelps)[.!]?$)");
    return pattern.occursIn(sentence);
}

TextSpan withoutLead(const Pattern& lead, std::string_view text, TextSpan span) {
    if (const std::vector<TextSpan> found = lead.groupsIn(span.in(text)); !found.empty()) {
        span.start += found.front().end;
    }
    return trimmed(text, span);
}

/// A sentence is split only where both parts can stand alone.
std::vector<TextSpan> partsOf(std::string_view text, TextSpan sentence) {
    static const Pattern joint(R"((?:;\s(?![^()]*\))(?:however,\s|and\s|but\s)? | ；
        | ,\s(?:but|whereas|while|and)\s(?=(?:there\s(?:is|are)|(?:the|no)(?:\s\w+){1,4}\s(?:is|are))\b)))");
    std::vector<TextSpan> parts;
    TextSpan rest = sentence;
    for (const TextSpan& found : joint.allIn(sentence.in(text))) {
        const TextSpan gap = found.shifted(sentence.start);
        const TextSpan before{rest.start, gap.start};
        const TextSpan after{gap.end, rest.end};
        if (foldedWordsOf(before.in(text)).size() > 1 && foldedWordsOf(after.in(text)).size() > 1) {
            parts.push_back(trimmed(text, before));
            rest = trimmed(text, after);
        }
    }
    parts.push_back(rest);
    return parts;
}

/// "It" would be borne out by a passage on anything, so it gives way to the subject before.
std::string withSubject(std::string statement, const std::vector<Claim>& earlier) {
    static const Pattern pronoun(R"(^(?:it|they)\b(?!\s(?:is|was)\s(?:\w+\s){1,2}(?:that|to)\b))");
    const std::vector<TextSpan> found = pronoun.groupsIn(statement);
    if (found.empty() || earlier.empty()) {
        return statement;
    }
    const std::string& before = earlier.back().statement;
    const std::vector<TextSpan> verb = verbs().groupsIn(before);
    constexpr std::size_t longestSubject = 60;
    if (verb.empty() || verb[0].start < 2 || verb[0].start > longestSubject ||
        before.starts_with("There")) {
        return statement;
    }
    return statement.replace(0, found[0].end, before, 0, verb[0].start - 1);
}

ClaimType typeOf(const std::string& statement) {
    static const Pattern advice(R"(\b(?:should|must|ought\sto|recommend\w*|advis\w+|warranted|
        (?:is|are)\s(?:needed|required|indicated))\b | 建议 | 应该
        | ^(?:do\snot\s|never\s|always\s)?(?:take|give|start|stop|avoid|use|consider|consult|see|call)\s)");
    static const Pattern statistic(R"(% | \b(?:per\s?cent|\w+\s(?:in|out\sof)\s(?:every\s)?\d+|
        million|prevalence|incidence|odds\sratio|hazard\sratio|p\s?[<=]))");
    if (advice.occursIn(statement)) {
        return ClaimType::Recommendation;
    }
    if (statistic.occursIn(statement)) {
        return ClaimType::Statistical;
    }
    return clinical::readingOf(statement).isClinical() ? ClaimType::MedicalFact
                                                       : ClaimType::General;
}

} // namespace

TextSpan withoutBullet(std::string_view text, TextSpan sentence) {
    static const Pattern bullet(R"(^(?:[-*|]|\#{1,6}|•|\d{1,2}[.)])(?:\s+|$))");
    return withoutLead(bullet, text, sentence);
}

std::vector<Claim> claimsIn(std::string_view question, std::string_view answer) {
    static const Pattern label(
        R"(^\**(?:findings?|impression|conclusion|summary|answer):\**\s | ^(?:所见|印象|结论)：)");
    static const Pattern reply(
        R"(^(?:(yes|是的|是|有)|no|否|不是|没有)(?:[,.;:!]\s*|，|。|\s-\s|$))");
    const std::string text = unwrapped(answer);
    const bool asked = !trimmed(question).empty();
    std::vector<Claim> claims;
    const auto add = [&](TextSpan span, std::string statement) {
        if (!assertsNothing(statement)) {
            const ClaimType type = typeOf(statement);
            claims.push_back({span, std::move(statement), type, stanceIn(span.in(text))});
        }
    };
    const std::vector<TextSpan> sentences = sentenceSpansOf(text, longestSentence);
    for (TextSpan sentence : sentences) {
        // A lone "2." is an answer, and before a sentence it is a list's number.
        if (sentences.size() > 1 || foldedWordsOf(sentence.in(text)).size() > 1) {
            sentence = withoutLead(label, text, withoutBullet(text, sentence));
        }
        if (const std::vector<TextSpan> said = reply.groupsIn(sentence.in(text));
            !said.empty() && asked && claims.empty()) {
            static const Pattern word("^(?:yes|是的|是|有|no|否|不是|没有)");
            const TextSpan span = word.groupsIn(sentence.in(text)).front().shifted(sentence.start);
            add(span, clinical::Question(question).closed
                          ? assertionOf(question, said[1].size() > 0)
                          : std::string(span.in(text)));
            sentence = withoutLead(reply, text, sentence);
        }
        for (const TextSpan& part : partsOf(text, sentence)) {
            constexpr std::size_t fewWords = 5;
            const std::string words = withoutCitations(part.in(text));
            const bool bare = asked && sentences.size() == 1 && claims.empty() &&
                              foldedWordsOf(words).size() <= fewWords && !verbs().occursIn(words) &&
                              !clinical::readingOf(words).denies && !assertsNothing(words);
            add(part,
                bare ? assertionOf(question, std::string_view(words)) : withSubject(words, claims));
        }
    }
    return claims;
}

} // namespace cebag::audit
