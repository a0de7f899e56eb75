#include "core/audit/statements.h"

#include "core/audit/pattern.h"
#include "core/library/passages.h"
#include "core/text/sentences.h"

#include <algorithm>
#include <format>

namespace cebag::audit {

namespace {

/// A list that has lost its line ends: "Signs include - Fever - A rash".
std::vector<Statement> itemsWithin(std::string_view text, const Statement& whole) {
    static const Pattern dash(R"(\s(?:-|•)\s(?=(?-i)[A-Z]))");
    const std::vector<TextSpan> dashes = dash.allIn(whole.span.in(text));
    if (dashes.size() < 2) {
        return {whole};
    }
    const std::size_t start = whole.span.start;
    const TextSpan first{start, start + dashes.front().start};
    const bool goesOn = whole.leadIn.size() > 0;
    std::vector<Statement> items;
    if (goesOn) {
        items.push_back({first, whole.leadIn});
    }
    for (std::size_t at = 0; at < dashes.size(); ++at) {
        const std::size_t end =
            at + 1 < dashes.size() ? start + dashes[at + 1].start : whole.span.end;
        items.push_back({{start + dashes[at].end, end}, goesOn ? whole.leadIn : first});
    }
    return items;
}

/// "Liver: Normal size. A cyst." has its heading on the line. True if `ofLine` is one that this
/// sentence falls under; otherwise that becomes the sentence's own heading, if it has one.
bool continuesLine(std::string_view text, TextSpan span, std::string_view gap, TextSpan& ofLine) {
    static const Pattern heading(R"(^[a-z]+(?:\s[a-z]+){0,2}:(?=\s))");
    const std::vector<TextSpan> topic = heading.groupsIn(span.in(text));
    if (topic.empty() && ofLine.size() > 0 && gap.find('\n') == std::string_view::npos) {
        return true;
    }
    ofLine = topic.empty() ? TextSpan() : topic.front().shifted(span.start);
    return false;
}

} // namespace

std::string Statement::wordsOf(TextSpan part, std::string_view text) const {
    return std::format("{}{}{}", leadIn.in(text), leadIn.size() > 0 ? " " : "", part.in(text));
}

std::vector<Statement> statementsIn(std::string_view text) {
    static const Pattern bullet(R"(^(?:[-*|]|\#{1,6}|•|\d{1,2}[.)])(?:\s+|$))");
    static const Pattern label(R"(^\**(?:findings?|impressions?|conclusions?|summary|answer|report|
        references?|所见|印象|结论)(?:\s?(?::|：)\**\s*|\**$))");
    static const Pattern introduces(R"((?::|：)\**$)");
    static const Pattern silent(R"((?:\?|？)$ | ^[\s[:punct:]]*$)");
    static const Pattern blankLine(R"(\n\s*\n)");
    const std::vector<TextSpan> sentences = sentenceSpansOf(text, longestSentence);
    std::vector<Statement> statements;
    TextSpan leadIn;
    TextSpan ofLine;
    bool listing = false;
    std::size_t before = 0;
    // One that has introduced nothing is a statement itself, unless it is as short as a heading.
    const auto endLeadIn = [&] {
        const bool used = !statements.empty() && statements.back().span.start >= leadIn.end;
        if (!used && foldedWordsOf(leadIn.in(text)).size() > 2) {
            statements.push_back({leadIn});
        }
        leadIn = {};
    };
    for (const TextSpan& sentence : sentences) {
        // A lone "2." is an answer, and before a sentence it is a list's number.
        const TextSpan item = sentences.size() > 1 ? bullet.after(text, sentence) : sentence;
        const TextSpan span = label.after(text, item);
        const std::string_view gap = TextSpan{before, sentence.start}.in(text);
        const bool bulleted = item != sentence;
        const bool leaves = listing ? gap.find('\n') != std::string_view::npos
                                    : before != leadIn.end && blankLine.occursIn(gap);
        if (span != item || (leaves && !bulleted)) {
            endLeadIn();
            listing = false;
        }
        listing = listing || bulleted;
        before = sentence.end;
        // The last has nothing to introduce, so it is taken as it stands.
        if (introduces.occursIn(span.in(text)) && sentence != sentences.back()) {
            endLeadIn();
            leadIn = span;
            listing = false;
        } else if (!silent.occursIn(span.in(text))) {
            const bool onward = continuesLine(text, span, gap, ofLine);
            std::ranges::copy(itemsWithin(text, {span, onward ? ofLine : leadIn}),
                              std::back_inserter(statements));
        }
    }
    endLeadIn();
    return statements;
}

std::vector<Statement> denialsIn(std::string_view text, const Statement& statement) {
    static const Pattern list(
        R"(^(.*\bno(?:\sevidence\sof)?)\s((?:[\w\s-]+,)*[\w\s-]+,?\sor\s[\w\s-]+?)
        (?:\s(?:is|are)\s(?:seen|present|identified))?\.?$)");
    // These may belong to every item, so that none stands alone.
    static const Pattern shared(
        R"(\b(?:left|right|new|other|large|significant|in|on|of|at|to|with|for)\b)");
    static const Pattern item(R"((?!or\b)\b\w[\w-]*(?:\s(?!or\b)\w[\w-]*)*)");
    const std::string_view words = statement.span.in(text);
    const std::vector<TextSpan> parts = list.groupsIn(words);
    std::vector<Statement> denials;
    if (!parts.empty() && statement.leadIn.size() == 0 && !shared.occursIn(parts[2].in(words))) {
        for (const TextSpan& one : item.allIn(parts[2].in(words))) {
            denials.push_back({one.shifted(statement.span.start + parts[2].start),
                               parts[1].shifted(statement.span.start)});
        }
    }
    return denials;
}

} // namespace cebag::audit
