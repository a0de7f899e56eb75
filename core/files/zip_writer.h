#pragma once

#include <span>
#include <string>

namespace cebag {

struct NamedBytes {
    std::string name; ///< Relative, with '/' between folders.
    std::string bytes;
};

/// The bytes of a zip of these files, for saveFile().
std::string zipOf(std::span<const NamedBytes> files);

} // namespace cebag
