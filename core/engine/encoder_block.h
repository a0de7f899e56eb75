#pragma once

#include "core/domain/encoding.h"
#include "core/engine/layers.h"

#include <array>

namespace cebag::engine {

/// One layer, as BERT and DeBERTa both have it. They differ in how they attend.
struct EncoderBlock {
    Linear queryKeyValue;
    Linear attentionOut;
    Norm attentionNorm;
    Linear up;
    Linear down;
    Norm feedForwardNorm;

    /// `names` are those of the query, key and value.
    static EncoderBlock read(const EncoderSpec& spec, const LayerReader& layer,
                             const std::array<const char*, 3>& names) {
        const std::int64_t width = spec.width;
        return {
            layer.under("attention.self.")
                .linear({{names[0], width}, {names[1], width}, {names[2], width}}, width, true),
            layer.linear({{"attention.output.dense", width}}, width, true),
            layer.layerNorm("attention.output.LayerNorm", width, spec.normEpsilon),
            layer.linear({{"intermediate.dense", spec.feedForward}}, width, true, Activation::Gelu),
            layer.linear({{"output.dense", width}}, spec.feedForward, true),
            layer.layerNorm("output.LayerNorm", width, spec.normEpsilon)};
    }
};

} // namespace cebag::engine
