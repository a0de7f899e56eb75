#pragma once

#include "core/domain/bitmap.h"
#include "core/engine/layers.h"

#include <functional>
#include <optional>
#include <stop_token>
#include <vector>

namespace cebag::engine {

/// A vision transformer and its projector: one square view in, rows for the decoder out.
class VisionTower {
public:
    VisionTower(const VisionSpec& spec, std::int64_t textWidth, const LayerReader& model);

    /// [tokensPerView(), the decoder's width], in float32.
    at::Tensor encode(const Bitmap& view, const std::stop_token& stop) const;

    /// Follows from the projector's steps, because configurations often misstate it.
    std::int64_t tokensPerView() const { return tokensPerView_; }

private:
    struct Block {
        Norm attentionNorm;
        Linear queryKeyValue;
        Linear attentionOut;
        Norm feedForwardNorm;
        Linear up;
        Linear down;
    };

    at::Tensor embed(const Bitmap& view) const;
    void readProjector(std::int64_t textWidth, const LayerReader& model);

    VisionSpec spec_;
    Placement placement_;
    Linear patches_;
    at::Tensor classToken_;
    at::Tensor positions_;
    std::optional<Norm> firstNorm_;
    std::vector<Block> blocks_;
    std::optional<Norm> finalNorm_;
    std::vector<std::function<at::Tensor(const at::Tensor&)>> projector_;
    std::int64_t tokensPerView_ = 0;
};

} // namespace cebag::engine
