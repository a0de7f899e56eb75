#pragma once

#include <string_view>

/// Private to this folder.
namespace cebag {

enum class Format { Unknown, Dicom, Png, Jpeg, Tiff };

/// By the first bytes of a file, of which 132 are enough.
Format formatOf(std::string_view start);

std::string_view nameOf(Format format);

} // namespace cebag
