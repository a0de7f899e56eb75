#pragma once

#include "core/domain/encoding.h"
#include "core/engine/engine.h"

#include <cstdint>
#include <optional>

/// How much memory a network needs, and how much a device has. Options must have been resolved.
namespace cebag::engine {

/// In bytes.
struct Footprint {
    std::uintmax_t weights = 0;
    std::uintmax_t work = 0; ///< While a block of ordinary questions goes through it.

    std::uintmax_t total() const { return weights + work; }
};

Footprint footprintOf(const ModelSpec& spec, const Options& options);
Footprint footprintOf(const EncoderSpec& spec, const Options& options);
/// For a network of which only the size is known.
Footprint footprintOf(std::uintmax_t parameters, const Options& options);

/// What could be taken now on the first device without swapping; empty if the system does not say.
/// It heeds the limit of a container or a batch job. CEBAG_MEMORY, in gigabytes for the whole
/// program, replaces the system's word.
std::optional<std::uintmax_t> freeMemory(const Options& options);

/// Hands back to the system what dropped tensors held, which freeMemory() does not count till then.
void releaseMemory(const Options& options);
/// The heap's part of that. Unless it is done now and then, the gaps between what the caches
/// keep add up, to a gigabyte over a long run.
void trimHeap();

} // namespace cebag::engine
