#include "core/text/unicode.h"

#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/unistr.h>
#include <unicode/utf8.h>

#include <cstdint>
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

} // namespace

std::string trimmed(std::string_view text) {
    const icu::UnicodeString whole = decoded(text);
    std::int32_t begin = 0;
    std::int32_t end = whole.length();
    while (begin < end && u_isUWhiteSpace(whole[begin]) != 0) {
        ++begin;
    }
    while (begin < end && u_isUWhiteSpace(whole[end - 1]) != 0) {
        --end;
    }
    return encoded(whole.tempSubStringBetween(begin, end));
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
