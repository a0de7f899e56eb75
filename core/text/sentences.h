#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cebag {

/// Trimmed, and none empty. A line's end ends one, and a common English abbreviation does not.
std::vector<std::string> sentencesOf(std::string_view text);

/// Its words and numbers in any script, case folded, without spaces or punctuation.
std::vector<std::string> foldedWordsOf(std::string_view text);

/// Whole sentences, joined into pieces of at most `most` characters. One that is longer by itself
/// is cut between words, or anywhere if it has no gap.
std::vector<std::string> chunksOf(std::string_view text, int most);

} // namespace cebag
