#include "core/engine/deberta.h"

#include <ATen/ops/add.h>
#include <ATen/ops/arange.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/constant_pad_nd.h>
#include <ATen/ops/tensor.h>
#include <ATen/ops/zeros.h>

#include <algorithm>
#include <cmath>
#include <format>
#include <limits>

namespace cebag::engine {

/// How the packed rows of one batch map to sequences padded to one length, and back.
struct Deberta::Layout {
    std::int64_t count = 0;
    std::int64_t length = 0;
    at::Tensor ids;
    at::Tensor firsts;     ///< The row of each sequence's first token.
    at::Tensor padded;     ///< From [rows, 3, heads] to [3, heads, count, length].
    at::Tensor packed;     ///< From [heads, count, length] to [rows, heads].
    at::Tensor mask;       ///< [count, 1, length], to add to the scores.
    at::Tensor buckets;    ///< Of each query position less key position, rising from 1 - length.
    at::Tensor neighbours; ///< Each row's window for the convolution; `rows` where there is none.
};

namespace {

/// A processor takes the heads a few at a time, with about so many scores. Those of all heads would
/// not stay in its cache, and for long texts would be fresh pages at every layer.
constexpr std::int64_t cachedScores = 1 << 17;

/// The row of the table of distances.
std::int64_t bucketOf(std::int64_t distance, const EncoderSpec& spec) {
    const int exact = spec.buckets / 2;
    std::int64_t steps = std::abs(distance);
    if (steps > exact) {
        const double share =
            std::log(static_cast<double>(steps) / exact) / std::log((spec.farthest - 1.0) / exact);
        steps = exact + static_cast<std::int64_t>(std::ceil(share * (exact - 1)));
    }
    return std::clamp<std::int64_t>(spec.buckets + (distance < 0 ? -steps : steps), 0,
                                    2 * spec.buckets - 1);
}

/// Each token's scores for all 2 x length - 1 distances, seen as its scores for the `length`
/// tokens. Those of the next token start one place further left, so a stride does for a gather.
at::Tensor byToken(const at::Tensor& byDistance, std::int64_t tokens, std::int64_t length) {
    const std::int64_t distances = byDistance.size(2);
    return byDistance.as_strided({byDistance.size(0), byDistance.size(1) / tokens, tokens, length},
                                 {byDistance.stride(0), tokens * distances, distances - 1, 1},
                                 length - 1);
}

} // namespace

Deberta::Deberta(const EncoderSpec& spec, const LayerReader& model)
    : spec_(spec),
      placement_(model.placement()),
      embeddings_(
          model.tensor("deberta.embeddings.word_embeddings.weight", {spec.vocabulary, spec.width})),
      embeddingNorm_(model.layerNorm("deberta.embeddings.LayerNorm", spec.width, spec.normEpsilon)),
      pooler_(model.linear({{"pooler.dense", spec.width}}, spec.width, true, Activation::Gelu)),
      classifier_(model.linear({{"classifier", spec.classes}}, spec.width, true)) {
    const std::int64_t width = spec.width;
    const LayerReader encoder = model.under("deberta.encoder.");
    const at::Tensor distances =
        normalised(encoder.tensor("rel_embeddings.weight", {std::int64_t{2} * spec.buckets, width})
                       .to(at::kFloat),
                   encoder.layerNorm("LayerNorm", width, spec.normEpsilon));
    for (int index = 0; index < spec.layers; ++index) {
        blocks_.push_back(readBlock(encoder.under(std::format("layer.{}.", index)), distances));
    }
    if (spec.convolution > 0) {
        // Over a row's neighbours laid side by side, it is a matrix product.
        const at::Tensor kernel =
            encoder.tensor("conv.conv.weight", {width, width, spec.convolution});
        convolution_ = Convolution{{{kernel.transpose(1, 2).flatten(1),
                                     encoder.tensor("conv.conv.bias", {width}), Activation::Gelu},
                                    placement_},
                                   encoder.layerNorm("conv.LayerNorm", width, spec.normEpsilon)};
    }
}

Deberta::Block Deberta::readBlock(const LayerReader& layer, const at::Tensor& distances) const {
    Block block{EncoderBlock::read(spec_, layer, {"query_proj", "key_proj", "value_proj"})};
    const at::Tensor projected = block.queryKeyValue(distances, placement_.type)
                                     .view({distances.size(0), 3, spec_.heads, -1})
                                     .permute({1, 2, 0, 3});
    block.distanceQueries = projected[0].contiguous();
    block.distanceKeys = projected[1].contiguous();
    return block;
}

at::Tensor Deberta::normalised(const at::Tensor& rows, const Norm& norm) const {
    return kernelsFor(placement_).normalise(rows, norm, at::kFloat);
}

Deberta::Layout Deberta::layOut(std::span<const Ids> batch) const {
    const std::int64_t count = std::ssize(batch);
    const std::int64_t length = std::ssize(batch.front());
    Ids ids;
    std::vector<std::int64_t> sizes;
    sizes.reserve(batch.size());
    for (const Ids& sequence : batch) {
        ids.insert(ids.end(), sequence.begin(), sequence.end());
        sizes.push_back(std::ssize(sequence));
    }
    std::vector<std::int64_t> buckets;
    for (std::int64_t distance = 1 - length; distance < length; ++distance) {
        buckets.push_back(bucketOf(distance, spec_));
    }

    const at::Tensor lengths = at::tensor(at::ArrayRef(sizes)).unsqueeze(1);
    const at::Tensor firsts = lengths.cumsum(0).sub(lengths);
    const at::Tensor positions = at::arange(length);
    const at::Tensor padding = positions.ge(lengths);
    // Padding repeats the sequence's own last row, so that no fault can spread to another.
    const at::Tensor rowOfSlot = positions.minimum(lengths.sub(1)).add(firsts);
    const at::Tensor slotOfRow = padding.logical_not().flatten().nonzero();
    const at::Tensor neighbours = rowOfSlot.masked_fill(padding, std::ssize(ids));
    const std::int64_t reach = spec_.convolution / 2;
    const std::int64_t parts = std::int64_t{3} * spec_.heads;
    const auto placed = [this](const at::Tensor& indices) {
        return indices.flatten().to(placement_.device);
    };
    return {count,
            length,
            placed(at::tensor(at::ArrayRef(ids))),
            placed(firsts),
            placed(at::arange(parts).view({-1, 1, 1}).add(rowOfSlot, parts)),
            placed(slotOfRow.add(at::arange(spec_.heads), count * length)),
            at::zeros({count, length})
                .masked_fill_(padding, -std::numeric_limits<float>::infinity())
                .unsqueeze(1)
                .to(placement_.device),
            placed(at::tensor(at::ArrayRef(buckets))),
            placed(at::constant_pad_nd(neighbours, {reach, reach}, std::ssize(ids))
                       .unfold(1, 2 * reach + 1, 1)
                       .flatten(0, 1)
                       .index_select(0, slotOfRow.flatten()))};
}

/// What the first `asking` tokens of each sequence draw from all of its tokens, as
/// [heads x count x asking, head size].
at::Tensor Deberta::attend(const Block& block, const at::Tensor& rows, const Layout& layout,
                           std::int64_t asking) const {
    const Kernels& kernels = kernelsFor(placement_);
    const std::int64_t size = spec_.width / spec_.heads;
    const at::Tensor parts = block.queryKeyValue(rows, placement_.type)
                                 .view({-1, size})
                                 .index_select(0, layout.padded)
                                 .view({3, spec_.heads, layout.count, layout.length, size});
    const at::Tensor distanceKeys = block.distanceKeys.index_select(1, layout.buckets.flip(0));
    const at::Tensor distanceQueries = block.distanceQueries.index_select(1, layout.buckets);
    const auto drawnBy = [&](std::int64_t first, std::int64_t heads) {
        const at::Tensor own = parts.narrow(1, first, heads).flatten(1, 2);
        const at::Tensor queries = own[0].narrow(1, 0, asking).contiguous();
        const at::Tensor keys = own[1];
        const auto withDistances = [&](const at::Tensor& tokens, const at::Tensor& table) {
            return byToken(kernels.multiply(tokens.view({heads, -1, size}),
                                            table.narrow(0, first, heads).mT(), at::kFloat),
                           tokens.size(1), layout.length);
        };
        at::Tensor scores = kernels.multiply(queries, keys.mT(), at::kFloat)
                                .view({heads, layout.count, asking, layout.length});
        scores.add_(withDistances(queries, distanceKeys));
        scores.add_(withDistances(keys, distanceQueries).narrow(3, 0, asking).mT());
        at::add_out(scores, layout.mask, scores, 1 / std::sqrt(3 * static_cast<double>(size)));
        return kernels.multiply(scores.flatten(0, 1).softmax(2).to(placement_.type), own[2],
                                placement_.type);
    };

    const std::int64_t perHead = layout.count * layout.length * layout.length;
    const std::int64_t together = placement_.device.is_cpu()
                                      ? std::max<std::int64_t>(1, cachedScores / perHead)
                                      : spec_.heads;
    std::vector<at::Tensor> drawn;
    for (std::int64_t first = 0; first < spec_.heads; first += together) {
        drawn.push_back(drawnBy(first, std::min(together, spec_.heads - first)));
    }
    return at::cat(drawn).flatten(0, 1);
}

at::Tensor Deberta::outputs(std::span<const Ids> batch, const std::stop_token& stop) const {
    const Layout layout = layOut(batch);
    at::Tensor rows =
        normalised(embeddings_.index_select(0, layout.ids).to(at::kFloat), embeddingNorm_);
    at::Tensor convolved;
    if (convolution_) {
        convolved = convolution_->kernel(at::constant_pad_nd(rows, {0, 0, 0, 1})
                                             .index_select(0, layout.neighbours)
                                             .view({rows.size(0), -1}));
    }
    for (const Block& block : blocks_) {
        throwIfStopped(stop);
        // The head reads only each sequence's first token, so the last layer computes no other.
        const bool last = &block == &blocks_.back();
        const auto kept = [&](const at::Tensor& all) {
            return last ? all.index_select(0, layout.firsts) : all;
        };
        at::Tensor drawn = attend(block, rows, layout, last ? 1 : layout.length);
        drawn = last ? drawn.unflatten(0, {spec_.heads, -1}).transpose(0, 1)
                     : drawn.index_select(0, layout.packed);
        rows = kept(rows);
        block.attentionOut.addTo(rows, drawn.reshape(rows.sizes()));
        rows = normalised(rows, block.attentionNorm);
        block.down.addTo(rows, block.up(rows, placement_.type));
        rows = normalised(rows, block.feedForwardNorm);
        if (convolution_ && &block == &blocks_.front()) {
            rows = normalised(rows.add_(kept(convolved)), convolution_->norm);
        }
    }
    return classifier_(pooler_(rows));
}

} // namespace cebag::engine
