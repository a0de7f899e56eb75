#pragma once

#include "core/networks/networks.h"
#include "core/networks/parameters.h"

namespace cebag::networks {

/// A logit for each of `rows`, which are those of the samples, end to end and standardised.
at::Tensor logitsOf(Layout layout, Parameters& parameters, const at::Tensor& rows,
                    std::span<const Sample* const> samples);

} // namespace cebag::networks
