#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace cebag::dicom {

/// Expands a bare Deflate stream. Throws a Flaw if it is damaged, or as soon as it passes `limit`.
std::string inflated(std::string_view deflated, std::size_t limit);

} // namespace cebag::dicom
