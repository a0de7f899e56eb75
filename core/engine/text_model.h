#pragma once

#include "core/engine/layers.h"

#include <memory>
#include <optional>
#include <span>
#include <stop_token>
#include <vector>

namespace cebag::engine {

/// The transformer layers of a decoder. The steps of all sequences go through each matrix product
/// together, without padding, and part only for attention.
class TextModel {
public:
    TextModel(const TextSpec& spec, const LayerReader& model);

    const TextSpec& spec() const { return spec_; }
    const Kernels& kernels() const { return *kernels_; }
    KeyValues allocate(std::int64_t capacity) const;

    /// Of the wanted rows, in the order of the steps.
    struct Output {
        at::Tensor last;   ///< [rows, width]
        at::Tensor tapped; ///< [rows, taps, width]
    };

    /// The layers, counted from 1, whose states forward() gives.
    const std::vector<int>& taps() const { return taps_; }
    /// Extends each history.
    Output forward(std::span<const Step> steps, const std::stop_token& stop);
    /// [rows, vocabulary], in float32.
    at::Tensor logits(const at::Tensor& states) const;
    std::size_t positionsRun() const { return positionsRun_; }

private:
    struct Block {
        std::size_t kind = 0; ///< An index into kinds_.
        Norm attentionNorm;
        Linear queryKeyValue;
        std::optional<Norm> queryNorm;
        std::optional<Norm> keyNorm;
        Linear attentionOut;
        std::optional<Norm> attentionOutNorm;
        Norm feedForwardNorm;
        Linear gateUp;
        Linear down;
        std::optional<Norm> feedForwardOutNorm;
    };

    Block readBlock(const LayerSpec& layerSpec, const LayerReader& layer);
    at::Tensor embed(std::span<const Step> steps) const;
    Geometry geometry(const LayerSpec& kind, std::span<const Step> steps) const;
    void addBranch(const at::Tensor& stream, const Linear& linear, const std::optional<Norm>& norm,
                   const at::Tensor& input) const;

    TextSpec spec_;
    Placement placement_;
    const Kernels* kernels_;
    at::Tensor embeddings_;
    Linear head_;
    Norm finalNorm_;
    std::vector<LayerSpec> kinds_; ///< The distinct layer specs.
    std::vector<Block> blocks_;
    std::vector<int> taps_;
    std::size_t positionsRun_ = 0;
};

} // namespace cebag::engine
