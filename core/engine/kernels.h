#pragma once

#include "core/domain/model_spec.h"

#include <ATen/core/Tensor.h>

#include <memory>
#include <string>

namespace cebag::engine {

/// Where a model lives, and the type of the weights and inputs of its matrix products.
struct Placement {
    at::Device device = at::kCPU;
    at::ScalarType type = at::kFloat;
};

/// activation(input x weight' + bias), with the weights in whatever form is fastest.
/// Inputs are contiguous [rows, in], of the placement's type.
class Product {
public:
    virtual ~Product() = default;
    virtual at::Tensor apply(const at::Tensor& input, at::ScalarType outputType) = 0;
    /// Adds the result to a contiguous float32 tensor.
    virtual void addTo(const at::Tensor& sum, const at::Tensor& input) = 0;
};

struct Weights {
    at::Tensor matrix; ///< [out, in].
    at::Tensor bias;   ///< Undefined for none.
    Activation activation = Activation::None;
    bool shared = false; ///< The matrix has another user, so a repacked copy would cost memory.
};

/// The operations in which nearly all of the time goes.
class Kernels {
public:
    virtual ~Kernels() = default;

    /// Whether the hardware has instructions for the placement's type.
    virtual bool native() const = 0;
    virtual std::unique_ptr<Product> product(const Weights& weights) const = 0;
    /// Attention of every token to every token: [tokens, 3, heads, size] to [tokens, heads x size].
    virtual at::Tensor fullAttention(const at::Tensor& queryKeyValue) const = 0;
    /// [count, rows, in] x [count, in, out], as a new contiguous tensor. Both are contiguous, but
    /// for `right` its transpose may be instead.
    virtual at::Tensor multiply(const at::Tensor& left, const at::Tensor& right,
                                at::ScalarType outputType) const = 0;
};

/// Throws an Error if it is not there.
at::Device deviceNamed(const std::string& name);

struct Options;
/// Sets this thread's number of workers, and gives the place for a model with these options.
Placement adopt(const Options& options);

/// oneDNN's where it can run this placement, and libtorch's elsewhere.
const Kernels& kernelsFor(const Placement& placement);

/// Null if oneDNN cannot multiply this type on this processor.
const Kernels* oneDnnKernels(at::ScalarType type);
std::string oneDnnVersion();

at::Tensor activate(const at::Tensor& input, Activation activation);

} // namespace cebag::engine
