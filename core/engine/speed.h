#pragma once

#include "core/engine/engine.h"

namespace cebag::engine {

/// What a device achieves in the products of a model of several billion weights.
struct Speed {
    double flops = 0;            ///< A second, with many rows at once.
    double weightsPerSecond = 0; ///< With one row, when reading them is all that counts.
};

/// Takes about a second, and no model. Call it on the thread that runs the models.
Speed measureSpeed(const Options& options);

} // namespace cebag::engine
