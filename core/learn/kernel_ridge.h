#pragma once

#include "core/learn/matrix.h"

#include <span>

namespace cebag::learn {

struct Ridge {
    Vector weights; ///< A prediction is their sum, each times its case's similarity.
    Vector heldOut; ///< For each case, exactly what a fit without its whole group would predict.
};

/// Kernel ridge regression, by one factorisation. The cases of a group must be neighbours.
Ridge fitRidge(Matrix similarities, float strength, const Vector& targets,
               std::span<const std::uint32_t> groups);

} // namespace cebag::learn
