#pragma once

#include <cstdint>
#include <memory>
#include <string>

namespace cebag {

/// One file in a zip. Private to this folder.
class ZipMember {
public:
    virtual ~ZipMember() = default;

    virtual std::uintmax_t size() const = 0;
    virtual std::uint32_t checksum() const = 0;
    /// At most `bytes` of it. Its checksum is checked if that is all.
    virtual std::string inflate(std::uintmax_t bytes) const = 0;
    /// All of it. Deflate cannot seek, so the last few are kept for those who come back for more.
    virtual std::shared_ptr<const std::string> whole() const = 0;
};

} // namespace cebag
