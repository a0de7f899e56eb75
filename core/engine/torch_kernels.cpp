#include "core/engine/kernels.h"
#include "core/engine/torch_attention.h"

#include <ATen/ops/gelu.h>
#include <ATen/ops/layer_norm.h>
#include <ATen/ops/linear.h>
#include <ATen/ops/rms_norm.h>
#include <ATen/ops/scaled_dot_product_attention.h>
#include <ATen/ops/silu.h>
#include <ATen/ops/stack.h>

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
        const at::IntArrayRef shape = norm.weight.sizes();
        return (norm.bias.defined()
                    ? at::layer_norm(input, shape, norm.weight, norm.bias, norm.epsilon)
                    : at::rms_norm(input, shape, norm.weight, norm.epsilon))
            .to(outputType);
    }

    at::Tensor gate(const at::Tensor& halves, Activation activation) const override {
        const std::vector<at::Tensor> each = halves.chunk(2, 1);
        return activate(each[0], activation).mul(each[1]);
    }

    std::unique_ptr<Attention> attention(const TextSpec& spec, std::span<const Step> steps,
                                         Geometry geometry) const override {
        return torchAttention(*this, spec, steps, geometry);
    }

    at::Tensor recall(const TextSpec& spec, const KeyValues& part,
                      std::int64_t layer) const override {
        return part.storage[layer]
            .flatten()
            .narrow(0, 0, part.length * 2 * spec.keyValueHeads * spec.headSize)
            .view({part.length, 2, spec.keyValueHeads, spec.headSize})
            .permute({1, 2, 0, 3});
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
