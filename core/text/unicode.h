#pragma once

#include "core/domain/text_span.h"

#include <string>
#include <string_view>
#include <vector>

/// Text is UTF-8 throughout. Bytes that are not become U+FFFD.
namespace cebag {

/// Without the white space, of any script, at its ends.
std::string trimmed(std::string_view text);
TextSpan trimmed(std::string_view text, TextSpan span);

/// The runs of anything but white space.
std::vector<TextSpan> wordSpansOf(std::string_view text);

/// In code points, as Python counts.
std::size_t characterCountOf(std::string_view text);
/// Where the code point after so many starts, or else the text's size.
std::size_t byteOffsetOf(std::string_view text, std::size_t characters);
/// As many whole characters as fit in so many bytes.
std::string_view startOf(std::string_view text, std::size_t bytes);

/// Whether it has `word` with no ASCII letter or digit beside it, whatever their ASCII case.
bool hasWord(std::string_view text, std::string_view word);

bool startsWithCapital(std::string_view text);

/// In normal form C.
std::string composed(std::string_view text);

/// For comparing without regard to letter case.
std::string caseFolded(std::string_view text);

/// On one line and with control characters as visible symbols, so that neither a terminal nor a
/// label acts on them.
std::string printable(std::string_view text);

/// Turns the bytes of tokens into text, although a token may end half way through a character.
class CharacterStream {
public:
    /// The characters that these bytes complete.
    std::string push(std::string_view bytes);
    /// A replacement for the incomplete character at the end, if there is one.
    std::string finish();

private:
    std::string pending_;
};

} // namespace cebag
