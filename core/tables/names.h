#pragma once

#include <string>
#include <string_view>
#include <vector>

/// Names as people and downloads vary them.
namespace cebag {

/// In one letter case, and with accents composed, which macOS takes apart in file names.
std::string folded(std::string_view name);

/// Only its letters and digits, folded: "Image Path" and "image_path" are the same.
std::string plain(std::string_view name);

/// "'a'", "'a' and 'b'", "'a', 'b' and 'c'"; with no more than a dozen named.
std::string quotedList(const std::vector<std::string>& names);

/// The paper's rule for a closed question. VQA-RAD's own answer_type also calls either-or
/// questions closed.
bool isYesOrNo(std::string_view reference);

} // namespace cebag
