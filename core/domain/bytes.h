#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

namespace cebag {

/// The whole file. Throws an Error that names it if it is unreadable or over `limit` bytes.
std::string readFile(const std::filesystem::path& path, std::uintmax_t limit);

/// A size in decimal units, as model pages give it: "513 MB", "8.6 GB".
std::string formatBytes(std::uintmax_t bytes);

} // namespace cebag
