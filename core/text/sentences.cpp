#include "core/text/sentences.h"

#include "core/text/unicode.h"

#include <unicode/brkiter.h>

#include <algorithm>
#include <array>
#include <memory>
#include <stdexcept>
#include <utility>

namespace cebag {

namespace {

using Breaks = std::unique_ptr<icu::BreakIterator>;

Breaks made(icu::BreakIterator* (*make)(const icu::Locale&, UErrorCode&)) {
    UErrorCode status = U_ZERO_ERROR;
    Breaks breaks(make(icu::Locale("en@ss=standard"), status));
    if (U_FAILURE(status) != 0) {
        throw std::runtime_error(u_errorName(status));
    }
    return breaks;
}

/// Calls `take` with each piece between two breaks.
template <typename Take>
void forEachPiece(icu::BreakIterator& breaks, std::string_view text, Take take) {
    UErrorCode status = U_ZERO_ERROR;
    const icu::LocalUTextPointer whole(
        utext_openUTF8(nullptr, std::to_address(text.begin()), std::ssize(text), &status));
    breaks.setText(whole.getAlias(), status);
    for (std::int32_t from = breaks.first(), end = breaks.next(); end != icu::BreakIterator::DONE;
         from = std::exchange(end, breaks.next())) {
        take(TextSpan{static_cast<std::size_t>(from), static_cast<std::size_t>(end)});
    }
}

/// Whether `line`, which is trimmed, goes on in one that starts with `next`.
bool runsOn(std::string_view line, unsigned char next) {
    static constexpr auto open = std::to_array<std::string_view>(
        {",",    " a",  " an", " and", " are",  " at",  " by", " for",  " in",      " is", " no",
         " not", " of", " on", " or",  " than", " the", " to", " with", " without", " No"});
    static constexpr auto closed =
        std::to_array<std::string_view>({".", "!", "?", ":", ";", "。", "！", "？", "：", "；"});
    const auto ends = [&](std::string_view ending) { return line.ends_with(ending); };
    if (line.empty() || next < '0' || std::ranges::any_of(closed, ends)) {
        return false;
    }
    const bool chinese = static_cast<unsigned char>(line.back()) >= 0x80 && next >= 0xE4;
    // A short line is an item of a list, or a heading.
    return std::ranges::any_of(open, ends) || (next >= 'a' && next <= 'z' && line.size() >= 25) ||
           (chinese && line.size() >= 54);
}

} // namespace

std::vector<TextSpan> sentenceSpansOf(std::string_view text, int most) {
    thread_local const Breaks breaks = made(&icu::BreakIterator::createSentenceInstance);
    std::vector<TextSpan> sentences;
    forEachPiece(*breaks, text, [&](TextSpan rest) {
        while ((rest = trimmed(text, rest)).size() > 0) {
            const std::string_view left = rest.in(text);
            std::size_t size = byteOffsetOf(left, static_cast<std::size_t>(most));
            if (const std::size_t gap = left.substr(0, size + 1).rfind(' ');
                size < left.size() && gap != std::string_view::npos) {
                size = gap;
            }
            sentences.push_back(trimmed(text, {rest.start, rest.start + size}));
            rest.start += size;
        }
    });
    return sentences;
}

std::vector<std::string> sentencesOf(std::string_view text) {
    std::vector<std::string> sentences;
    for (const TextSpan& span : sentenceSpansOf(text)) {
        sentences.push_back(trimmed(span.in(text)));
    }
    return sentences;
}

std::string unwrapped(std::string_view text) {
    std::string joined(text);
    for (std::size_t start = 0, end = text.find('\n'); end != std::string_view::npos;
         start = end + 1, end = text.find('\n', start)) {
        const TextSpan line = trimmed(text, {start, end});
        const std::size_t next = text.find_first_not_of(" \t", end + 1);
        if (next != std::string_view::npos &&
            runsOn(line.in(text), static_cast<unsigned char>(text[next]))) {
            joined.replace(line.end, end + 1 - line.end, end + 1 - line.end, ' ');
        }
    }
    return joined;
}

std::vector<std::string> foldedWordsOf(std::string_view text) {
    thread_local const Breaks breaks = made(&icu::BreakIterator::createWordInstance);
    const std::string folded = caseFolded(composed(text));
    std::vector<std::string> words;
    forEachPiece(*breaks, folded, [&](TextSpan piece) {
        if (breaks->getRuleStatus() >= UBRK_WORD_NONE_LIMIT) {
            words.emplace_back(piece.in(folded));
        }
    });
    return words;
}

std::vector<std::string> chunksOf(std::string_view text, int most) {
    std::vector<std::string> chunks;
    std::size_t used = 0;
    for (const TextSpan& span : sentenceSpansOf(text, most)) {
        const std::string part = trimmed(span.in(text));
        const std::size_t length = characterCountOf(part);
        used += 1 + length;
        if (chunks.empty() || std::cmp_greater(used, most)) {
            chunks.push_back(part);
            used = length;
        } else {
            chunks.back() += ' ' + part;
        }
    }
    return chunks;
}

} // namespace cebag
