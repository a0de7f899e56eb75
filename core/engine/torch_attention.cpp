#include "core/engine/torch_attention.h"

#include "core/engine/costs.h"

#include <ATen/ops/_foreach_copy.h>
#include <ATen/ops/arange.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/scaled_dot_product_attention.h>
#include <ATen/ops/tensor.h>
#include <ATen/ops/zeros.h>

#include <algorithm>
#include <bit>
#include <limits>
#include <map>

namespace cebag::engine {

namespace {

using Count = std::int64_t;

/// The most keys and values of one layer that are copied side by side.
constexpr std::size_t bundleBytes = 32'000'000;

/// Steps with about as many rows, which go through one call, padded to the largest of them.
struct Bundle {
    std::vector<std::size_t> steps;
    Count rows = 0;
    Count positions = 0;
    std::vector<std::vector<at::Tensor>> pieces; ///< For each layer, all that its steps see.
    at::Tensor queries;                          ///< [steps x rows], numbers of the pass's rows.
    at::Tensor mask;                             ///< To add to the scores.
};

std::vector<Bundle> bundled(std::span<const Step> steps, Count mostPositions) {
    std::vector<Bundle> bundles;
    std::map<int, std::size_t> open;
    for (std::size_t index = 0; index < steps.size(); ++index) {
        const Step& step = steps[index];
        const Count positions =
            roundedUp(step.history->length() + std::ssize(step.ids), panelWidth);
        // One row, up to 8, up to 64, and so on.
        const int size = (std::bit_width(step.ids.size() - 1) + 2) / 3;
        const auto takesIt = [&](const Bundle& bundle) {
            return (std::ssize(bundle.steps) + 1) * std::max(bundle.positions, positions) <=
                   mostPositions;
        };
        if (!open.contains(size) || !takesIt(bundles[open[size]])) {
            open[size] = bundles.size();
            bundles.emplace_back();
        }
        Bundle& bundle = bundles[open[size]];
        bundle.steps.push_back(index);
        bundle.rows = std::max(bundle.rows, std::ssize(step.ids));
        bundle.positions = std::max(bundle.positions, positions);
    }
    return bundles;
}

/// A GPU waits for each call, so their number must not grow with that of the sequences. A layer's
/// storage holds one position after another, which lets many be copied in one call.
class TorchAttention : public Attention {
public:
    TorchAttention(const Kernels& kernels, const TextSpec& spec, std::span<const Step> steps,
                   const Geometry& geometry)
        : kernels_(&kernels),
          spec_(&spec),
          like_(steps.front().history->tail.storage.options()),
          width_(Count{2} * spec.keyValueHeads * spec.headSize),
          cosines_(geometry.cosines.repeat({1, 2}).unsqueeze(1)),
          sines_(at::cat({geometry.sines.neg(), geometry.sines}, 1).unsqueeze(1)),
          fresh_(spec.layers.size()) {
        const std::size_t bytes = bundleBytes * (like_.device().is_cpu() ? 1 : gpuBatchFactor);
        bundles_ = bundled(steps, static_cast<Count>(bytes / like_.dtype().itemsize()) / width_);
        std::vector<Count> firstRows{0};
        for (const Step& step : steps) {
            counts_.push_back(std::ssize(step.ids));
            firstRows.push_back(firstRows.back() + counts_.back());
            append(fresh_, byLayer(step.history->tail, step.history->tail.length, counts_.back()));
        }
        std::vector<Count> places(geometry.sights.size());
        Count place = 0;
        for (Bundle& bundle : bundles_) {
            std::vector<Count> queries;
            for (const std::size_t step : bundle.steps) {
                for (Count row = 0; row < bundle.rows; ++row, ++place) {
                    queries.push_back(firstRows[step] + std::min(row, counts_[step] - 1));
                    places[static_cast<std::size_t>(queries.back())] = place;
                }
            }
            bundle.queries = onDevice(queries);
            bundle.mask = maskOf(bundle, queries, geometry.sights);
            gather(bundle, steps);
        }
        places_ = onDevice(places);
    }

    at::Tensor apply(Count layer, const at::Tensor& heads, const Norm* queryNorm,
                     const Norm* keyNorm) const override {
        const Count queryHeads = spec_->heads;
        const Count keyHeads = spec_->keyValueHeads;
        if (queryNorm != nullptr) {
            const at::Tensor queries = heads.narrow(1, 0, queryHeads);
            const at::Tensor keys = heads.narrow(1, queryHeads, keyHeads);
            queries.copy_(kernels_->normalise(queries, *queryNorm, at::kFloat));
            keys.copy_(kernels_->normalise(keys, *keyNorm, at::kFloat));
        }
        const at::Tensor turned = heads.narrow(1, 0, queryHeads + keyHeads);
        const at::Tensor swapped = turned.roll(spec_->headSize / 2, 2);
        turned.mul_(cosines_).addcmul_(swapped, sines_);

        const auto index = static_cast<std::size_t>(layer);
        const at::Tensor queries = heads.narrow(1, 0, queryHeads).to(like_);
        const at::Tensor keyValues = heads.slice(1, queryHeads).to(like_).flatten(1).contiguous();
        at::_foreach_copy_(fresh_[index], keyValues.split_with_sizes(counts_));
        std::vector<at::Tensor> outputs;
        outputs.reserve(bundles_.size());
        for (const Bundle& bundle : bundles_) {
            outputs.push_back(attend(bundle, queries, at::cat(bundle.pieces[index])));
        }
        return at::cat(outputs).index_select(0, places_);
    }

private:
    static void append(std::vector<std::vector<at::Tensor>>& lists,
                       const std::vector<at::Tensor>& toEach) {
        for (std::size_t layer = 0; layer < lists.size(); ++layer) {
            lists[layer].push_back(toEach[layer]);
        }
    }

    at::Tensor onDevice(const std::vector<Count>& numbers) const {
        return at::tensor(at::ArrayRef(numbers)).to(like_.device());
    }

    /// [count, keys then values] for each layer.
    std::vector<at::Tensor> byLayer(const KeyValues& part, Count first, Count count) const {
        return part.storage.flatten(1)
            .narrow(1, first * width_, count * width_)
            .unflatten(1, {count, width_})
            .unbind();
    }

    void gather(Bundle& bundle, std::span<const Step> steps) const {
        const at::Tensor zeros = at::zeros({bundle.positions, width_}, like_);
        std::map<const KeyValues*, std::vector<at::Tensor>> shared;
        bundle.pieces.resize(spec_->layers.size());
        for (const std::size_t step : bundle.steps) {
            const History& history = *steps[step].history;
            for (const auto& part : history.prefix) {
                if (!shared.contains(part.get())) {
                    shared[part.get()] = byLayer(*part, 0, part->length);
                }
                append(bundle.pieces, shared[part.get()]);
            }
            append(bundle.pieces, byLayer(history.tail, 0, history.tail.length + counts_[step]));
            append(bundle.pieces,
                   {bundle.pieces.size(), zeros.slice(0, history.length() + counts_[step])});
        }
    }

    at::Tensor maskOf(const Bundle& bundle, const std::vector<Count>& queries,
                      const std::vector<Sight>& sights) const {
        std::vector<Count> bounds;
        for (const Count row : queries) {
            const Sight& sight = sights[static_cast<std::size_t>(row)];
            bounds.insert(bounds.end(), {sight.from, sight.to});
        }
        const std::vector<at::Tensor> ends =
            onDevice(bounds)
                .view({-1, 1, bundle.rows, 2})
                .repeat({1, 1, spec_->heads / spec_->keyValueHeads, 1})
                .chunk(2, 3);
        const at::Tensor positions = at::arange(bundle.positions, ends[0].options());
        const at::Tensor hidden = positions.lt(ends[0]).logical_or_(positions.ge(ends[1]));
        return at::zeros(hidden.sizes(), like_)
            .masked_fill_(hidden, -std::numeric_limits<float>::infinity());
    }

    /// The query heads that share a key head go in as further rows, since the fused operators do
    /// not take both a mask and shared heads.
    at::Tensor attend(const Bundle& bundle, const at::Tensor& queries,
                      const at::Tensor& seen) const {
        const Count steps = std::ssize(bundle.steps);
        const Count keyHeads = spec_->keyValueHeads;
        const at::Tensor own = queries.index_select(0, bundle.queries)
                                   .view({steps, bundle.rows, spec_->heads, -1})
                                   .transpose(1, 2)
                                   .reshape({steps, keyHeads, -1, spec_->headSize});
        const at::Tensor parts =
            seen.view({steps, bundle.positions, 2, keyHeads, -1}).permute({2, 0, 3, 1, 4});
        return at::scaled_dot_product_attention(own, parts[0], parts[1], bundle.mask, 0, false,
                                                spec_->attentionScale)
            .unflatten(2, {-1, bundle.rows})
            .permute({0, 3, 1, 2, 4})
            .reshape({steps * bundle.rows, -1});
    }

    const Kernels* kernels_;
    const TextSpec* spec_;
    at::TensorOptions like_;
    Count width_; ///< Of one position's keys and values.
    at::Tensor cosines_;
    at::Tensor sines_;
    std::vector<Count> counts_;                  ///< Each step's rows.
    std::vector<std::vector<at::Tensor>> fresh_; ///< For each layer, where those rows are kept.
    std::vector<Bundle> bundles_;
    at::Tensor places_; ///< Of the pass's rows among those of all bundles.
};

} // namespace

std::unique_ptr<Attention> torchAttention(const Kernels& kernels, const TextSpec& spec,
                                          std::span<const Step> steps, const Geometry& geometry) {
    return std::make_unique<TorchAttention>(kernels, spec, steps, geometry);
}

} // namespace cebag::engine
