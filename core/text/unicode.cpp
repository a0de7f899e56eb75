#include "core/text/unicode.h"

#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/uniset.h>
#include <unicode/unistr.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <cstdint>
#include <locale>
#include <stdexcept>
#include <utility>

namespace cebag {

namespace {

icu::UnicodeString decoded(std::string_view text) {
    return icu::UnicodeString::fromUTF8(text);
}

std::string encoded(const icu::UnicodeString& text) {
    std::string bytes;
    text.toUTF8String(bytes);
    return bytes;
}

const icu::UnicodeSet* whiteSpace() {
    UErrorCode status = U_ZERO_ERROR;
    static const icu::UnicodeSet* const spaces =
        icu::UnicodeSet::fromUSet(u_getBinaryPropertySet(UCHAR_WHITE_SPACE, &status));
    return spaces;
}

} // namespace

std::string trimmed(std::string_view text) {
    return encoded(decoded(trimmed(text, {0, text.size()}).in(text)));
}

TextSpan trimmed(std::string_view text, TextSpan span) {
    const icu::UnicodeSet* const spaces = whiteSpace();
    const auto size = [&] { return static_cast<std::int32_t>(span.size()); };
    span.start += static_cast<std::size_t>(
        spaces->spanUTF8(text.data() + span.start, size(), USET_SPAN_SIMPLE));
    span.end = span.start + static_cast<std::size_t>(spaces->spanBackUTF8(
                                text.data() + span.start, size(), USET_SPAN_SIMPLE));
    return span;
}

std::vector<TextSpan> wordSpansOf(std::string_view text) {
    std::vector<TextSpan> words;
    for (TextSpan rest{0, text.size()}; (rest = trimmed(text, rest)).size() > 0;) {
        const auto size = static_cast<std::size_t>(
            whiteSpace()->spanUTF8(text.data() + rest.start, static_cast<std::int32_t>(rest.size()),
                                   USET_SPAN_NOT_CONTAINED));
        words.push_back({rest.start, rest.start + size});
        rest.start += size;
    }
    return words;
}

std::size_t characterCountOf(std::string_view text) {
    return static_cast<std::size_t>(
        std::ranges::count_if(text, [](char byte) { return !U8_IS_TRAIL(byte); }));
}

std::size_t byteOffsetOf(std::string_view text, std::size_t characters) {
    std::size_t at = 0;
    while (at < text.size() && (U8_IS_TRAIL(text[at]) || characters-- > 0)) {
        ++at;
    }
    return at;
}

std::string_view startOf(std::string_view text, std::size_t bytes) {
    while (bytes > 0 && bytes < text.size() && U8_IS_TRAIL(text[bytes])) {
        --bytes;
    }
    return text.substr(0, bytes);
}

bool hasWord(std::string_view text, std::string_view word) {
    const auto lower = [](int byte) {
        return byte >= 'A' && byte <= 'Z' ? byte - 'A' + 'a' : byte;
    };
    const auto joins = [&](std::size_t at) {
        return at < text.size() && std::isalnum(text[at], std::locale::classic());
    };
    for (std::size_t at = 0; at + word.size() <= text.size(); ++at) {
        if (std::ranges::equal(text.substr(at, word.size()), word, {}, lower, lower) &&
            !joins(at - 1) && !joins(at + word.size())) {
            return true;
        }
    }
    return false;
}

bool startsWithCapital(std::string_view text) {
    return u_isUUppercase(decoded(startOf(text, U8_MAX_LENGTH)).char32At(0)) != 0;
}

std::string composed(std::string_view text) {
    UErrorCode status = U_ZERO_ERROR;
    const icu::Normalizer2* composer = icu::Normalizer2::getNFCInstance(status);
    if (U_FAILURE(status) != 0) {
        throw std::runtime_error(u_errorName(status));
    }
    std::string bytes;
    return composer->normalize(icu::UnicodeString::fromUTF8(text), status).toUTF8String(bytes);
}

std::string caseFolded(std::string_view text) {
    return encoded(decoded(text).foldCase());
}

std::string printable(std::string_view text) {
    icu::UnicodeString shown = decoded(text);
    for (std::int32_t i = 0; i < shown.length(); ++i) {
        if (shown[i] == u'\n') {
            shown.setCharAt(i, u'↵');
        } else if (shown[i] == u'\t') {
            shown.setCharAt(i, u'⇥');
        } else if (u_charType(shown[i]) == U_CONTROL_CHAR) {
            shown.setCharAt(i, u'\uFFFD');
        }
    }
    return encoded(shown);
}

std::string CharacterStream::push(std::string_view bytes) {
    pending_ += bytes;
    auto whole = static_cast<std::int32_t>(pending_.size());
    const char* data = pending_.data();
    U8_TRUNCATE_IF_INCOMPLETE(data, 0, whole);
    std::string text = encoded(decoded({data, static_cast<std::size_t>(whole)}));
    pending_.erase(0, static_cast<std::size_t>(whole));
    return text;
}

std::string CharacterStream::finish() {
    return encoded(decoded(std::exchange(pending_, {})));
}

} // namespace cebag
