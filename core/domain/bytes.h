#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

namespace cebag {

/// The whole file. Throws an Error that names it if it is unreadable or over `limit` bytes.
std::string readFile(const std::filesystem::path& path, std::uintmax_t limit);

/// Its first bytes; fewer if it is shorter.
std::string readFileStart(const std::filesystem::path& path, std::size_t bytes);

/// Throws the Error of readFile() if `size` is over `limit`.
void checkFileSize(const std::filesystem::path& path, std::uintmax_t size, std::uintmax_t limit);

/// A size in decimal units, as model pages give it: "513 MB", "8.6 GB".
std::string formatBytes(std::uintmax_t bytes);

} // namespace cebag
