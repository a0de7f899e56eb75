#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

namespace cebag {

/// Numbers, row after row.
template <typename Number>
struct Rows {
    std::size_t rows = 0;
    std::size_t columns = 0;
    std::vector<Number> numbers;

    std::span<const Number> row(std::size_t index) const {
        return std::span(numbers).subspan(index * columns, columns);
    }
    void addRow(std::span<const Number> values) {
        numbers.insert(numbers.end(), values.begin(), values.end());
        columns = values.size();
        ++rows;
    }
    /// Whether it has as many numbers as it says.
    bool isWhole() const {
        return columns == 0 ? numbers.empty() && rows == 0
                            : numbers.size() % columns == 0 && numbers.size() / columns == rows;
    }

    bool operator==(const Rows&) const = default;
};

using Array = Rows<float>;
using HalfArray = Rows<std::uint16_t>; ///< In bfloat16.

std::vector<float> widened(std::span<const std::uint16_t> halves);
Array widened(const HalfArray& halves);

/// All that a detector has learnt.
using Learnt = std::map<std::string, Array>;

} // namespace cebag
