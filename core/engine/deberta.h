#pragma once

#include "core/engine/encoder_block.h"

#include <optional>

namespace cebag::engine {

/// DeBERTa's layers and classification head. The tokens of all sequences go through each matrix
/// product together, and are padded only for attention.
class Deberta {
public:
    Deberta(const EncoderSpec& spec, const LayerReader& model);

    const EncoderSpec& spec() const { return spec_; }

    /// [sequences, classes], in float32. The first sequence must be the longest.
    at::Tensor outputs(std::span<const Ids> batch, const std::stop_token& stop) const;

private:
    struct Block : EncoderBlock {
        /// What the layer makes of each distance, whatever the text: [heads, buckets, head size].
        at::Tensor distanceQueries;
        at::Tensor distanceKeys;
    };
    struct Convolution {
        Linear kernel;
        Norm norm;
    };
    struct Layout;

    Block readBlock(const LayerReader& layer, const at::Tensor& distances) const;
    at::Tensor normalised(const at::Tensor& rows, const Norm& norm) const;
    Layout layOut(std::span<const Ids> batch) const;
    at::Tensor attend(const Block& block, const at::Tensor& rows, const Layout& layout,
                      std::int64_t asking) const;

    EncoderSpec spec_;
    Placement placement_;
    at::Tensor embeddings_;
    Norm embeddingNorm_;
    std::vector<Block> blocks_;
    std::optional<Convolution> convolution_;
    Linear pooler_;
    Linear classifier_;
};

} // namespace cebag::engine
