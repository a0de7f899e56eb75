#include "core/domain/bytes.h"

#include "core/domain/error.h"

#include <algorithm>
#include <format>
#include <fstream>

namespace cebag {

namespace {

std::uintmax_t sizeOf(const std::filesystem::path& path) {
    std::error_code failure;
    const std::uintmax_t size = std::filesystem::file_size(path, failure);
    if (failure) {
        throw Error(std::format("{} cannot be read: {}.", path.string(), failure.message()),
                    "Check the name, and that the file is still there.");
    }
    return size;
}

std::string readExactly(const std::filesystem::path& path, std::uintmax_t size) {
    std::string bytes(size, '\0');
    if (!std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes))) {
        throw Error(std::format("{} cannot be read.", path.string()),
                    "Check that you have permission to read it.");
    }
    return bytes;
}

} // namespace

void checkFileSize(const std::filesystem::path& path, std::uintmax_t size, std::uintmax_t limit) {
    if (size > limit) {
        throw Error(std::format("{} is {}, over the limit of {} for such a file.", path.string(),
                                formatBytes(size), formatBytes(limit)),
                    "Check that it is the file you meant.");
    }
}

std::string readFile(const std::filesystem::path& path, std::uintmax_t limit) {
    const std::uintmax_t size = sizeOf(path);
    checkFileSize(path, size, limit);
    return readExactly(path, size);
}

std::string readFileStart(const std::filesystem::path& path, std::size_t bytes) {
    return readExactly(path, std::min<std::uintmax_t>(bytes, sizeOf(path)));
}

std::string formatBytes(std::uintmax_t bytes) {
    const auto size = static_cast<double>(bytes);
    if (size >= 999.5e6) {
        return std::format("{:.1f} GB", size / 1e9);
    }
    if (size >= 999.5e3) {
        return std::format("{:.0f} MB", size / 1e6);
    }
    return size >= 1e3 ? std::format("{:.0f} kB", size / 1e3) : std::format("{} bytes", bytes);
}

} // namespace cebag
