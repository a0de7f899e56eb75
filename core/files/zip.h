#pragma once

#include <cstdint>
#include <string>

namespace cebag {

/// One file in a zip. Private to this folder.
class ZipMember {
public:
    virtual ~ZipMember() = default;

    virtual std::uintmax_t size() const = 0;
    /// At most `bytes` of it. Its checksum is checked if that is all.
    virtual std::string inflate(std::uintmax_t bytes) const = 0;
};

} // namespace cebag
