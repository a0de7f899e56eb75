#pragma once

#include "core/domain/decoding.h"

#include <ATen/core/Tensor.h>

#include <memory>
#include <vector>

namespace cebag::engine {

/// A head's positions, and the numbers of each, have room in multiples of this.
inline constexpr std::int64_t panelWidth = 16;

constexpr std::int64_t roundedUp(std::int64_t value, std::int64_t multiple) {
    return (value + multiple - 1) / multiple * multiple;
}

/// Keys and values of consecutive positions.
struct KeyValues {
    /// [layers, keys and values, heads, capacity, head size]. The order of one head's numbers is
    /// the kernels' own affair.
    at::Tensor storage;
    std::int64_t length = 0;
    at::Tensor viewSum; ///< In a kept part with views: the sum of their features' rows.
};

/// All that one sequence has seen: the parts of a prefix that others may share, then its own tail.
struct History {
    std::vector<std::shared_ptr<const KeyValues>> prefix;
    KeyValues tail;

    std::int64_t length() const {
        std::int64_t sum = tail.length;
        for (const auto& part : prefix) {
            sum += part->length;
        }
        return sum;
    }
};

/// The next tokens of one sequence.
struct Step {
    struct View {
        std::int64_t first = 0; ///< An index into `ids`.
        at::Tensor features;
    };

    History* history = nullptr;
    Ids ids;
    std::vector<View> views;
    std::int64_t outputs = 0; ///< For how many of the last ids the state is wanted.
};

} // namespace cebag::engine
