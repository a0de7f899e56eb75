#pragma once

#include "core/networks/parameters.h"

namespace cebag::networks {

/// The order in which a GRU takes the rows of sequences that lie end to end: step by step, the
/// longest sequence first, so that nothing is padded.
struct Packing {
    explicit Packing(std::span<const Count> lengths);

    std::vector<Count> sizes; ///< How many sequences each step has.
    at::Tensor order;         ///< [2, rows]: the row at each place, forwards and backwards.
};

/// One layer of PyTorch's GRU, in one direction or both, from [rows, in] to [rows, directions x
/// units]. Its weights are `name` with .input and .hidden, the directions one above the other.
at::Tensor gru(Parameters& parameters, const std::string& name, const at::Tensor& input,
               const Packing& packing, Count units, Count directions);

} // namespace cebag::networks
