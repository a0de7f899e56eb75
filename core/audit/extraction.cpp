#include "core/audit/extraction.h"

#include "core/audit/bare_answer.h"
#include "core/audit/citations.h"
#include "core/audit/markers.h"
#include "core/audit/pattern.h"
#include "core/audit/statements.h"
#include "core/clinical/question.h"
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

bool isCourtesy(std::string_view sentence) {
    static const Pattern pattern(
        R"(^[\s[:punct:]]*$ | ^(?:sure|certainly|of\scourse|thank\syou|thanks|
        i\shope\s(?:this|that)\shelps)[.!]?$)");
    return pattern.occursIn(sentence);
}

/// A few words that need their question.
bool isBare(const std::string& words) {
    constexpr std::size_t few = 5;
    return foldedWordsOf(words).size() <= few && !verbs().occursIn(words) &&
           !clinical::readingOf(words).denies && !isCourtesy(words);
}

/// "A small effusion, no pneumothorax, normal heart size", where no denial may run on.
bool listsFindings(std::string_view sentence, const Pattern& comma) {
    static const Pattern list(
        R"(^(?!no\s|.*\s(?:or|and|without)\s)[^,]+(?:,\s[^,\s]+\s[^,]+){2,}$)");
    if (!list.occursIn(sentence) || verbs().occursIn(sentence)) {
        return false;
    }
    return std::ranges::all_of(
        sentencesOf(comma.replaceIn(std::string(sentence), "\n")), [](const std::string& item) {
            return std::ranges::any_of(clinical::readingOf(item).terms, &clinical::Term::isFinding);
        });
}

/// A sentence is split only where both parts can stand alone.
std::vector<TextSpan> partsOf(std::string_view text, TextSpan sentence) {
    static const Pattern joint(R"((?:;\s(?![^()]*\))(?:however,\s|and\s|but\s)? | ；
        | ,\s(?:but|whereas|while|and)\s(?=(?:there\s(?:is|are)|(?:the|no)(?:\s\w+){1,4}\s(?:is|are))\b)))");
    static const Pattern comma(R"(,\s)");
    const bool listed = listsFindings(sentence.in(text), comma);
    std::vector<TextSpan> parts;
    TextSpan rest = sentence;
    for (const TextSpan& found : (listed ? comma : joint).allIn(sentence.in(text))) {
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

std::vector<Claim> claimsIn(std::string_view question, std::string_view answer) {
    static const Pattern reply(
        R"(^((yes|是的|是|有)|no|否|不是|没有)(?:[,.;:!]\s*|，|。|\s-\s|$))");
    const std::string text = unwrapped(answer);
    const bool asked = !trimmed(question).empty();
    std::vector<Claim> claims;
    const auto add = [&](TextSpan span, std::string statement) {
        if (span.size() > 0 && !isCourtesy(statement)) {
            const ClaimType type = typeOf(statement);
            claims.push_back({span, std::move(statement), type, stanceIn(span.in(text))});
        }
    };
    const std::vector<Statement> statements = statementsIn(text);
    for (const Statement& statement : statements) {
        TextSpan sentence = statement.span;
        if (const std::vector<TextSpan> said = reply.groupsIn(sentence.in(text));
            !said.empty() && asked && claims.empty()) {
            const TextSpan word = said[1].shifted(sentence.start);
            add(word, clinical::Question(question).closed
                          ? assertionOf(question, said[2].size() > 0)
                          : std::string(word.in(text)));
            sentence = reply.after(text, sentence);
        }
        for (const TextSpan& part : partsOf(text, sentence)) {
            const std::string words = withoutCitations(statement.wordsOf(part, text));
            add(part, asked && statements.size() == 1 && claims.empty() && isBare(words)
                          ? assertionOf(question, std::string_view(words))
                          : withSubject(words, claims));
        }
    }
    return claims;
}

} // namespace cebag::audit
