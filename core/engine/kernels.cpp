#include "core/engine/kernels.h"

#include "core/engine/engine.h"

#include <ATen/ops/gelu.h>
#include <ATen/ops/linear.h>
#include <ATen/ops/scaled_dot_product_attention.h>
#include <ATen/ops/silu.h>
#include <torch/version.h>

#include <cstdlib>
#include <string_view>

namespace cebag::engine {

namespace {

class TorchProduct : public Product {
public:
    explicit TorchProduct(Weights weights) : weights_(std::move(weights)) {
        if (weights_.bias.defined()) {
            weights_.bias = weights_.bias.to(weights_.matrix.scalar_type());
        }
    }

    at::Tensor apply(const at::Tensor& input, at::ScalarType outputType) override {
        return activate(at::linear(input, weights_.matrix, weights_.bias), weights_.activation)
            .to(outputType);
    }

    void addTo(const at::Tensor& sum, const at::Tensor& input) override {
        sum.add_(apply(input, input.scalar_type()));
    }

private:
    Weights weights_;
};

class TorchKernels : public Kernels {
public:
    explicit TorchKernels(bool native) : native_(native) {}

    bool native() const override { return native_; }

    std::unique_ptr<Product> product(const Weights& weights) const override {
        return std::make_unique<TorchProduct>(weights);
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

private:
    bool native_;
};

[[maybe_unused]] bool portableOnly() {
    // NOLINTNEXTLINE(concurrency-mt-unsafe): read once, and no thread sets it
    static const char* const choice = std::getenv("CEBAG_KERNELS");
    return choice != nullptr && std::string_view(choice) == "portable";
}

} // namespace

std::string libraries() {
    std::string names = "libtorch " TORCH_VERSION;
#ifdef CEBAG_ONEDNN
    if (!portableOnly()) {
        names += ", " + oneDnnVersion();
    }
#endif
    return names;
}

const Kernels& kernelsFor(const Placement& placement) {
#ifdef CEBAG_ONEDNN
    if (placement.device.is_cpu() && !portableOnly()) {
        if (const Kernels* fast = oneDnnKernels(placement.type)) {
            return *fast;
        }
    }
#endif
    static const TorchKernels native(true);
    static const TorchKernels emulated(false);
    return placement.device.is_cpu() && placement.type != at::kFloat ? emulated : native;
}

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

} // namespace cebag::engine
