#pragma once

#include "core/domain/image_source.h"

#include <cstdint>
#include <memory>
#include <string>

namespace cebag {

/// An open file, for those who need only parts of it. Use each on one thread.
class Contents {
public:
    explicit Contents(std::uintmax_t size) : size_(size) {}
    virtual ~Contents() = default;

    std::uintmax_t size() const { return size_; }
    /// Fewer bytes if it ends first. Throws an Error that names the file.
    std::string read(std::uintmax_t offset, std::uintmax_t count);

private:
    virtual std::string readWithin(std::uintmax_t offset, std::uintmax_t count) = 0;

    std::uintmax_t size_;
};

std::unique_ptr<Contents> contentsInMemory(std::string bytes);

/// Reads the whole source only if it is neither a plain file nor one in a zip.
std::unique_ptr<Contents> contentsOf(const ImageSource& source);

} // namespace cebag
