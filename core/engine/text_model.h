#pragma once

#include "core/engine/layers.h"

#include <memory>
#include <optional>
#include <span>
#include <stop_token>
#include <vector>

namespace cebag::engine {

/// Keys and values of consecutive positions.
struct KeyValues {
    at::Tensor storage; ///< [layers, keys and values, heads, capacity, head size].
    std::int64_t length = 0;
};

/// All that one sequence has seen: a prefix that others may share, then its own tail.
struct History {
    std::shared_ptr<const KeyValues> prefix;
    KeyValues tail;

    std::int64_t length() const { return (prefix ? prefix->length : 0) + tail.length; }
};

/// The next tokens of one sequence.
struct Step {
    struct View {
        std::int64_t first = 0; ///< An index into `ids`.
        at::Tensor features;
    };

    History* history = nullptr;
    Ids ids;
    std::vector<View> views;
    std::int64_t outputs = 1; ///< For how many of the last ids the state is wanted.
};

/// The transformer layers of a decoder. The steps of all sequences go through each matrix product
/// together, without padding, and part only for attention.
class TextModel {
public:
    TextModel(const TextSpec& spec, const LayerReader& model);

    const TextSpec& spec() const { return spec_; }
    KeyValues allocate(std::int64_t capacity) const;

    /// Extends each history, and returns the wanted final states, in the order of the steps.
    at::Tensor forward(std::span<const Step> steps, const std::stop_token& stop) const;
    /// [rows, vocabulary], in float32.
    at::Tensor logits(const at::Tensor& states) const { return head_(finalNorm_(states)); }

private:
    struct Block {
        std::size_t kind = 0; ///< An index into kinds_.
        RmsNorm attentionNorm;
        Linear queryKeyValue;
        std::optional<RmsNorm> queryNorm;
        std::optional<RmsNorm> keyNorm;
        Linear attentionOut;
        std::optional<RmsNorm> attentionOutNorm;
        RmsNorm feedForwardNorm;
        Linear gateUp;
        Linear down;
        std::optional<RmsNorm> feedForwardOutNorm;
    };
    struct Geometry;

    Block readBlock(const LayerSpec& layerSpec, const LayerReader& layer);
    at::Tensor embed(std::span<const Step> steps) const;
    Geometry geometry(const LayerSpec& kind, std::span<const Step> steps) const;
    at::Tensor attend(std::int64_t layer, const at::Tensor& input, const Geometry& geometry,
                      std::span<const Step> steps) const;

    TextSpec spec_;
    Placement placement_;
    at::Tensor embeddings_;
    Linear head_;
    RmsNorm finalNorm_;
    std::vector<LayerSpec> kinds_; ///< The distinct layer specs.
    std::vector<Block> blocks_;
};

} // namespace cebag::engine
