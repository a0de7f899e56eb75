#pragma once

#include "core/engine/encoder_block.h"

namespace cebag::engine {

/// BERT's layers, as a sentence model. The tokens of all sequences go through each matrix product
/// together, and part only for attention, so nothing is padded.
class Bert {
public:
    Bert(const EncoderSpec& spec, const LayerReader& model);

    const EncoderSpec& spec() const { return spec_; }

    /// [sequences, width], in float32: the mean of each one's last states, at unit length.
    at::Tensor outputs(std::span<const Ids> batch, const std::stop_token& stop) const;

private:
    EncoderSpec spec_;
    Placement placement_;
    at::Tensor words_;
    at::Tensor positions_; ///< With the first token type added.
    Norm embeddingNorm_;
    std::vector<EncoderBlock> blocks_;
};

} // namespace cebag::engine
