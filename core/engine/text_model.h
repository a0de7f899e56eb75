#pragma once

#include "core/engine/experts.h"

#include <memory>
#include <optional>
#include <span>
#include <stop_token>
#include <variant>
#include <vector>

namespace cebag::engine {

/// The layers, counted from 0, that forward() should show more of.
struct Watch {
    std::size_t first = 0;
    std::size_t end = 0;
    bool routes = false;

    void add(const Watch& other) {
        first = first == end ? other.first : std::min(first, other.first);
        end = std::max(end, other.end);
        routes = routes || other.routes;
    }
};

/// One layer's work on some rows.
struct LayerRecord {
    at::Tensor states;  ///< [rows, width], after the layer.
    at::Tensor queries; ///< [rows, heads, size], as they meet the keys.
    Routes routes;
};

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
        at::Tensor last;                 ///< [rows, width]
        at::Tensor tapped;               ///< [rows, taps, width]
        std::vector<LayerRecord> layers; ///< Up to the last that is watched.
    };

    /// The layers, counted from 1, whose states forward() gives.
    const std::vector<int>& taps() const { return taps_; }
    /// Extends each history.
    Output forward(std::span<const Step> steps, const std::stop_token& stop,
                   const Watch& watch = {});
    /// After the final norm.
    at::Tensor normed(const at::Tensor& states, at::ScalarType type) const;
    /// [rows, vocabulary], in float32.
    at::Tensor logits(const at::Tensor& states) const;
    std::size_t positionsRun() const { return positionsRun_; }

private:
    struct Dense {
        Linear gateUp;
        Linear down;
    };
    using FeedForward = std::variant<Dense, Experts>;

    struct Block {
        std::size_t kind = 0; ///< An index into kinds_.
        Norm attentionNorm;
        Linear queryKeyValue;
        std::optional<Norm> queryNorm;
        std::optional<Norm> keyNorm;
        Linear attentionOut;
        std::optional<Norm> attentionOutNorm;
        Norm feedForwardNorm;
        FeedForward feedForward;
        std::optional<Norm> feedForwardOutNorm;
    };

    Block readBlock(const LayerSpec& layerSpec, const LayerReader& layer);
    FeedForward readFeedForward(const LayerReader& layer) const;
    /// Adds to the stream. A dense layer gives no routes.
    Routes addFeedForward(const at::Tensor& stream, const Block& block) const;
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
