#pragma once

#include "core/engine/kernels.h"

namespace cebag::engine {

/// Kernels::attention in libtorch's operators, for any device.
std::unique_ptr<Attention> torchAttention(const Kernels& kernels, const TextSpec& spec,
                                          std::span<const Step> steps, const Geometry& geometry);

} // namespace cebag::engine
