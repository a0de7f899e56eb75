#include "core/text/sentences.h"

#include "core/text/unicode.h"

#include <unicode/brkiter.h>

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

std::string utf8Of(const icu::UnicodeString& text) {
    std::string bytes;
    return text.toUTF8String(bytes);
}

/// Calls `take` with each piece between two breaks.
template <typename Take>
void forEachPiece(icu::BreakIterator& breaks, std::string_view text, Take take) {
    const icu::UnicodeString whole = icu::UnicodeString::fromUTF8(text);
    breaks.setText(whole);
    for (std::int32_t from = breaks.first(), end = breaks.next(); end != icu::BreakIterator::DONE;
         from = std::exchange(end, breaks.next())) {
        take(utf8Of(whole.tempSubStringBetween(from, end)));
    }
}

} // namespace

std::vector<std::string> sentencesOf(std::string_view text) {
    thread_local const Breaks breaks = made(&icu::BreakIterator::createSentenceInstance);
    std::vector<std::string> sentences;
    forEachPiece(*breaks, text,
                 [&](const std::string& piece) { sentences.push_back(trimmed(piece)); });
    std::erase(sentences, "");
    return sentences;
}

std::vector<std::string> foldedWordsOf(std::string_view text) {
    thread_local const Breaks breaks = made(&icu::BreakIterator::createWordInstance);
    std::vector<std::string> words;
    forEachPiece(*breaks, caseFolded(composed(text)), [&](std::string piece) {
        if (breaks->getRuleStatus() >= UBRK_WORD_NONE_LIMIT) {
            words.push_back(std::move(piece));
        }
    });
    return words;
}

std::vector<std::string> chunksOf(std::string_view text, int most) {
    std::vector<std::string> chunks;
    int used = most;
    for (const std::string& sentence : sentencesOf(text)) {
        for (icu::UnicodeString rest = icu::UnicodeString::fromUTF8(sentence); rest.length() > 0;) {
            std::int32_t end = rest.moveIndex32(0, most);
            if (const std::int32_t gap = rest.lastIndexOf(u' ', 0, end + 1);
                end < rest.length() && gap > 0) {
                end = gap;
            }
            const icu::UnicodeString part(rest, 0, end);
            used += 1 + part.countChar32();
            if (used > most) {
                chunks.push_back(utf8Of(part));
                used = part.countChar32();
            } else {
                chunks.back() += ' ' + utf8Of(part);
            }
            rest.remove(0, end).trim();
        }
    }
    return chunks;
}

} // namespace cebag
