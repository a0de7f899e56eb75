#pragma once

#include "core/domain/text_span.h"

#include <limits>
#include <string>
#include <string_view>
#include <vector>

namespace cebag {

/// Trimmed, and none empty. A line's end ends one, and a common English abbreviation does not.
std::vector<std::string> sentencesOf(std::string_view text);

/// Where they are. One of over `most` characters is cut between words, or anywhere if it has no
/// gap.
std::vector<TextSpan> sentenceSpansOf(std::string_view text,
                                      int most = std::numeric_limits<int>::max());

/// With spaces for the line ends that only wrap a sentence, as in a PDF or a typed report. Every
/// byte keeps its place.
std::string unwrapped(std::string_view text);

/// Its words and numbers in any script, case folded, without spaces or punctuation.
std::vector<std::string> foldedWordsOf(std::string_view text);

/// Whole sentences, joined into pieces of at most `most` characters.
std::vector<std::string> chunksOf(std::string_view text, int most);

} // namespace cebag
