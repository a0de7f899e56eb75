#pragma once

#include <string>
#include <string_view>

namespace cebag::dicom {

/// Text in UTF-8. `characterSets` is the value of Specific Character Set. It never fails: what is
/// no character becomes U+FFFD, since a misspelt name must not keep an image from opening.
std::string utf8Of(std::string_view text, std::string_view characterSets);

} // namespace cebag::dicom
