#pragma once

#include "core/domain/error.h"
#include "core/engine/kernels.h"

#include <cstddef>

/// The memory that the engine works in, beyond the weights.
namespace cebag::engine {

inline constexpr std::size_t viewBudget = 64'000'000;
inline constexpr std::size_t prefixBudget = 192'000'000;
/// Of each. A block's images fit, and a small model does not hoard those of past blocks.
inline constexpr std::size_t mostKept = 32;
/// Logits are large, so those of a long answer are made and reduced this many rows at a time.
inline constexpr std::int64_t logitRows = 64;
/// The rows after which a step takes in no further prompt.
inline constexpr std::size_t stepRows = 256;
/// A GPU gains from large batches, and recovers if one does not fit.
inline constexpr std::size_t gpuBatchFactor = 10;

/// In bytes.
struct Costs {
    std::size_t token = 0; ///< Its keys and values, for as long as its sequence lasts.
    std::size_t row = 0;   ///< One position's way through a layer.
};

Costs costsOf(const TextSpec& spec, at::ScalarType type);

/// A processor that runs out of memory kills the program, so a long prompt is weighed first.
void requireMemoryFor(std::size_t tokens, const Costs& costs, const Placement& placement);

/// `purpose` is as in "for the weights".
Error outOfMemory(const Placement& placement, const std::string& purpose);

template <typename Load>
auto loadedOn(const Placement& placement, const Load& load) {
    try {
        return load();
    } catch (const c10::OutOfMemoryError&) {
        throw outOfMemory(placement, "for the model's weights");
    }
}

} // namespace cebag::engine
