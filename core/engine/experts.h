#pragma once

#include "core/engine/layers.h"

namespace cebag::engine {

/// Where each row of a layer's input went.
struct Routes {
    at::Tensor chosen;  ///< [rows, chosen], the experts' numbers, the likeliest first.
    at::Tensor weights; ///< [rows, chosen], which sum to 1.
    at::Tensor outputs; ///< [rows, chosen, width]

    /// [rows, width]
    at::Tensor mixed() const { return weights.unsqueeze(1).bmm(outputs).squeeze(1); }
};

/// A feed-forward layer of which each row takes only a few parts, with Granite's tensor names.
class Experts {
public:
    Experts(const TextSpec& spec, const LayerReader& layer);

    Routes operator()(const at::Tensor& input) const;

private:
    const Kernels* kernels_;
    at::ScalarType type_;
    Activation activation_;
    std::int64_t chosen_;
    Linear router_;
    std::vector<Linear> gateUps_;
    std::vector<Linear> downs_;
};

} // namespace cebag::engine
