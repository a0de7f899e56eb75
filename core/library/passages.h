#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cebag {

/// The longest sentence that is kept whole, in characters.
inline constexpr int longestSentence = 1000;

/// Pieces of about 500 bytes, for retrieval. They start and end with sentences, since half of one
/// may have lost its "no", and they overlap by one where that is short.
std::vector<std::string> passagesIn(std::string_view text);

} // namespace cebag
