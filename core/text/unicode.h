#pragma once

#include <string>
#include <string_view>

/// Text is UTF-8 throughout. Bytes that are not become U+FFFD.
namespace cebag {

/// Without the white space, of any script, at its ends.
std::string trimmed(std::string_view text);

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
