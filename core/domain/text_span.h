#pragma once

#include <compare>
#include <cstddef>
#include <string_view>

namespace cebag {

/// A stretch of a UTF-8 text, in bytes.
struct TextSpan {
    std::size_t start = 0;
    std::size_t end = 0;

    std::size_t size() const { return end - start; }
    bool overlaps(const TextSpan& other) const { return start < other.end && other.start < end; }
    /// Empty if the text ends before it.
    std::string_view in(std::string_view text) const {
        return end <= text.size() ? text.substr(start, size()) : std::string_view();
    }
    /// From a span of the part at `offset` to one of the whole.
    TextSpan shifted(std::size_t offset) const { return {start + offset, end + offset}; }

    auto operator<=>(const TextSpan&) const = default;
};

} // namespace cebag
