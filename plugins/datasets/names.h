#pragma once

#include <string>
#include <string_view>
#include <vector>

/// Names as people and downloads vary them.
namespace cebag::datasets {

/// In one letter case, and with accents composed, which macOS takes apart in file names.
std::string folded(std::string_view name);

/// Only its letters and digits, folded: "Image Path" and "image_path" are the same.
std::string plain(std::string_view name);

/// Folded, with the usual spellings of "train", "validation" and "test" made those.
std::string splitNamed(std::string_view name);

/// The one of those three that a word of the name spells, as in "pvqa_val.json"; else empty.
std::string splitWithin(std::string_view name);

/// "'a'", "'a' and 'b'", "'a', 'b' and 'c'"; with no more than a dozen named.
std::string quotedList(const std::vector<std::string>& names);

} // namespace cebag::datasets
