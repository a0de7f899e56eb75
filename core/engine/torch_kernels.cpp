#include "core/engine/kernels.h"

#include <ATen/ops/arange.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/gelu.h>
#include <ATen/ops/layer_norm.h>
#include <ATen/ops/linear.h>
#include <ATen/ops/rms_norm.h>
#include <ATen/ops/scaled_dot_product_attention.h>
#include <ATen/ops/silu.h>
#include <ATen/ops/stack.h>
#include <ATen/ops/tensor.h>
#include <ATen/ops/zeros.h>

#include <limits>

namespace cebag::engine {

namespace {

at::Tensor activate(const at::Tensor& input, Activation activation) {
    switch (activation) {
    case Activation::Silu:
        return at::silu(input);
    case Activation::Gelu:
        return at::gelu(input);
    case Activation::GeluTanh:
        return at::gelu(input, "tanh");
    case Activation::QuickGelu:
        return input.mul(1.702).sigmoid_().mul_(input);
    case Activation::None:
        break;
    }
    return input;
}

at::Tensor normalised(const at::Tensor& input, const Norm& norm) {
    return norm.bias.defined()
               ? at::layer_norm(input, norm.weight.sizes(), norm.weight, norm.bias, norm.epsilon)
               : at::rms_norm(input, norm.weight.sizes(), norm.weight, norm.epsilon);
}

class TorchProduct : public Product {
public:
    explicit TorchProduct(Weights weights) : weights_(std::move(weights)) {
        if (weights_.bias.defined()) {
            weights_.bias = weights_.bias.to(weights_.matrix.scalar_type());
        }
    }

    at::Tensor apply(const at::Tensor& input, at::ScalarType outputType) const override {
        return activate(at::linear(input, weights_.matrix, weights_.bias), weights_.activation)
            .to(outputType);
    }

    void addTo(const at::Tensor& sum, const at::Tensor& input) const override {
        sum.add_(apply(input, input.scalar_type()));
    }

private:
    Weights weights_;
};

/// To add to a step's scores; none if its one token sees all.
std::optional<at::Tensor> maskOf(std::span<const Sight> sights, const at::Tensor& like) {
    if (sights.size() == 1 && sights.front().from == 0) {
        return std::nullopt;
    }
    std::vector<std::int64_t> bounds;
    for (const Sight& sight : sights) {
        bounds.insert(bounds.end(), {sight.from, sight.to});
    }
    const std::vector<at::Tensor> ends = at::tensor(at::ArrayRef(bounds)).view({-1, 2}).chunk(2, 1);
    const at::Tensor positions = at::arange(sights.back().to);
    const at::Tensor hidden = positions.lt(ends[0]).logical_or_(positions.ge(ends[1]));
    return at::zeros(hidden.sizes(), like.scalar_type())
        .masked_fill_(hidden, -std::numeric_limits<float>::infinity())
        .to(like.device());
}

class TorchAttention : public Attention {
public:
    TorchAttention(const TextSpec& spec, std::span<const Step> steps, const Geometry& geometry)
        : spec_(&spec),
          steps_(steps),
          cosines_(geometry.cosines.repeat({1, 2}).unsqueeze(1)),
          sines_(at::cat({geometry.sines.neg(), geometry.sines}, 1).unsqueeze(1)) {
        std::span<const Sight> sights = geometry.sights;
        for (const Step& step : steps) {
            masks_.push_back(maskOf(sights.first(step.ids.size()), step.history->tail.storage));
            sights = sights.subspan(step.ids.size());
        }
    }

    at::Tensor apply(std::int64_t layer, const at::Tensor& heads, const Norm* queryNorm,
                     const Norm* keyNorm) const override {
        const std::int64_t queryHeads = spec_->heads;
        const std::int64_t keyHeads = spec_->keyValueHeads;
        if (queryNorm != nullptr) {
            const at::Tensor queries = heads.narrow(1, 0, queryHeads);
            const at::Tensor keys = heads.narrow(1, queryHeads, keyHeads);
            queries.copy_(normalised(queries, *queryNorm));
            keys.copy_(normalised(keys, *keyNorm));
        }
        const at::Tensor turned = heads.narrow(1, 0, queryHeads + keyHeads);
        const at::Tensor swapped = turned.roll(spec_->headSize / 2, 2);
        turned.mul_(cosines_).addcmul_(swapped, sines_);
        const at::Tensor byHead =
            heads.to(steps_.front().history->tail.storage.scalar_type()).transpose(0, 1);

        const auto filled = [&](const KeyValues& part, std::int64_t more) {
            return part.storage[layer].narrow(2, 0, part.length + more).narrow(3, 0, heads.size(2));
        };
        std::vector<at::Tensor> outputs;
        std::int64_t first = 0;
        for (const Step& step : steps_) {
            const std::int64_t count = std::ssize(step.ids);
            const at::Tensor own = byHead.narrow(1, first, count);
            std::vector<at::Tensor> parts;
            for (const auto& part : step.history->prefix) {
                parts.push_back(filled(*part, 0));
            }
            parts.emplace_back(filled(step.history->tail, count))
                .narrow(2, step.history->tail.length, count)
                .copy_(own.narrow(0, queryHeads, 2 * keyHeads).unflatten(0, {2, keyHeads}));
            const at::Tensor seen = parts.size() == 1 ? parts.front() : at::cat(parts, 2);
            outputs.push_back(at::scaled_dot_product_attention(
                                  own.narrow(0, 0, queryHeads).unsqueeze(0), seen.narrow(0, 0, 1),
                                  seen.narrow(0, 1, 1), masks_[outputs.size()], 0, false,
                                  spec_->attentionScale, /*enable_gqa=*/true)[0]
                                  .transpose(0, 1));
            first += count;
        }
        return at::cat(outputs).flatten(1);
    }

private:
    const TextSpec* spec_;
    std::span<const Step> steps_;
    at::Tensor cosines_;
    at::Tensor sines_;
    std::vector<std::optional<at::Tensor>> masks_;
};

class TorchKernels : public Kernels {
public:
    explicit TorchKernels(bool fast) : fast_(fast) {}

    bool fast() const override { return fast_; }
    bool quantises() const override { return false; }

    std::unique_ptr<Product> product(const Weights& weights) const override {
        return std::make_unique<TorchProduct>(weights);
    }

    at::Tensor normalise(const at::Tensor& input, const Norm& norm,
                         at::ScalarType outputType) const override {
        return normalised(input, norm).to(outputType);
    }

    at::Tensor gate(const at::Tensor& halves, Activation activation) const override {
        const std::vector<at::Tensor> each = halves.chunk(2, 1);
        return activate(each[0], activation).mul(each[1]);
    }

    std::unique_ptr<Attention> attention(const TextSpec& spec, std::span<const Step> steps,
                                         Geometry geometry) const override {
        return std::make_unique<TorchAttention>(spec, steps, geometry);
    }

    at::Tensor fullAttention(const at::Tensor& queryKeyValue) const override {
        const at::Tensor parts = queryKeyValue.permute({1, 2, 0, 3}).unsqueeze(1);
        return at::scaled_dot_product_attention(parts[0], parts[1], parts[2])[0]
            .transpose(0, 1)
            .flatten(1)
            .contiguous();
    }

    at::Tensor multiply(const at::Tensor& left, const at::Tensor& right,
                        at::ScalarType outputType) const override {
        return left.bmm(right).to(outputType).contiguous();
    }

    std::vector<Odds> odds(const at::Tensor& logits) const override {
        const at::Tensor logSums = logits.logsumexp(1);
        const at::Tensor logs = logits.sub(logSums.unsqueeze(1));
        const at::Tensor table = at::stack({logSums, logs.exp().mul_(logs).sum(1).neg_()}, 1).cpu();
        const at::Tensor likeliest = logits.argmax(1).to(at::kCPU, at::kInt);
        const auto numbers = table.accessor<float, 2>();
        std::vector<Odds> rows;
        rows.reserve(static_cast<std::size_t>(logits.size(0)));
        for (std::int64_t row = 0; row < logits.size(0); ++row) {
            rows.push_back({numbers[row][0], numbers[row][1], likeliest[row].item<TokenId>()});
        }
        return rows;
    }

private:
    bool fast_;
};

} // namespace

const Kernels& torchKernels(bool fast) {
    static const TorchKernels native(true);
    static const TorchKernels emulated(false);
    return fast ? native : emulated;
}

} // namespace cebag::engine
