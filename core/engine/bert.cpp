#include "core/engine/bert.h"

#include <ATen/ops/cat.h>
#include <ATen/ops/stack.h>
#include <ATen/ops/tensor.h>

#include <format>

namespace cebag::engine {

namespace {

at::Tensor readPositions(const EncoderSpec& spec, const LayerReader& embeddings) {
    const at::Tensor types =
        embeddings.tensor("token_type_embeddings.weight", {2, spec.width}, at::kFloat);
    return embeddings.tensor("position_embeddings.weight", {spec.context, spec.width}, at::kFloat)
        .add(types[0]);
}

} // namespace

Bert::Bert(const EncoderSpec& spec, const LayerReader& model)
    : spec_(spec),
      placement_(model.placement()),
      words_(model.tensor("embeddings.word_embeddings.weight", {spec.vocabulary, spec.width})),
      positions_(readPositions(spec, model.under("embeddings."))),
      embeddingNorm_(model.layerNorm("embeddings.LayerNorm", spec.width, spec.normEpsilon)) {
    for (int index = 0; index < spec.layers; ++index) {
        const LayerReader layer = model.under(std::format("encoder.layer.{}.", index));
        blocks_.push_back(EncoderBlock::read(spec, layer, {"query", "key", "value"}));
    }
}

at::Tensor Bert::outputs(std::span<const Ids> batch, const std::stop_token& stop) const {
    const Kernels& kernels = kernelsFor(placement_);
    std::vector<std::int64_t> lengths;
    std::vector<at::Tensor> parts;
    for (const Ids& ids : batch) {
        lengths.push_back(std::ssize(ids));
        parts.push_back(
            positions_.narrow(0, 0, lengths.back())
                .add(words_.index_select(0, at::tensor(at::ArrayRef(ids)).to(placement_.device))));
    }
    at::Tensor rows = kernels.normalise(at::cat(parts), embeddingNorm_, at::kFloat);
    for (const EncoderBlock& block : blocks_) {
        throwIfStopped(stop);
        parts = block.queryKeyValue(rows, placement_.type)
                    .view({rows.size(0), 3, spec_.heads, -1})
                    .split_with_sizes(lengths);
        for (at::Tensor& sequence : parts) {
            sequence = kernels.fullAttention(sequence);
        }
        block.attentionOut.addTo(rows, at::cat(parts));
        rows = kernels.normalise(rows, block.attentionNorm, at::kFloat);
        block.down.addTo(rows, block.up(rows, placement_.type));
        rows = kernels.normalise(rows, block.feedForwardNorm, at::kFloat);
    }
    parts = rows.split_with_sizes(lengths);
    for (at::Tensor& sequence : parts) {
        sequence = sequence.mean(0);
    }
    const at::Tensor means = at::stack(parts);
    return means.div(means.square().sum(1, true).sqrt());
}

} // namespace cebag::engine
