#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cebag::clinical {

/// A word, a numeral, a code such as "T2", a Chinese character or a punctuation mark.
struct Word {
    std::string text; ///< In lower case, without accents.
    std::string stem; ///< The same for its inflections, and in British and American spelling.
    bool capital = false;
    bool glued = false; ///< No space comes before it.

    bool isNumeral() const { return text.front() >= '0' && text.front() <= '9'; }
};

std::vector<Word> wordsOf(std::string_view text);

} // namespace cebag::clinical
