#pragma once

#include "core/domain/model_spec.h"
#include "core/engine/history.h"

#include <memory>
#include <span>
#include <string>

namespace cebag::engine {

/// Where a model lives, and the type of the weights and inputs of its matrix products.
struct Placement {
    at::Device device = at::kCPU;
    at::ScalarType type = at::kFloat;
    bool quantised = false; ///< Whether the products within its layers round both to eight bits.
};

/// activation(input x weight' + bias), with the weights in whatever form is fastest.
/// Inputs are contiguous [rows, in], of the placement's type.
class Product {
public:
    virtual ~Product() = default;
    virtual at::Tensor apply(const at::Tensor& input, at::ScalarType outputType) const = 0;
    /// Adds the result to a contiguous float32 tensor.
    virtual void addTo(const at::Tensor& sum, const at::Tensor& input) const = 0;
};

struct Weights {
    at::Tensor matrix; ///< [out, in].
    at::Tensor bias;   ///< Undefined for none.
    Activation activation = Activation::None;
    bool shared = false; ///< The matrix has another user, so a repacked copy would cost memory.
    bool quantised = false;
};

/// In float32. With a bias it is a layer norm, and without one it divides by the root mean square.
struct Norm {
    at::Tensor weight;
    at::Tensor bias;
    double epsilon = 0;
};

/// The positions that one token sees: from the first up to the second.
struct Sight {
    std::int64_t from = 0;
    std::int64_t to = 0;
};

/// What the positions of one forward pass mean for all layers of one kind, row by row.
struct Geometry {
    std::vector<Sight> sights;
    at::Tensor cosines; ///< [rows, half a head's size], of RoPE's angles.
    at::Tensor sines;
};

/// A decoder's attention in one forward pass.
class Attention {
public:
    virtual ~Attention() = default;
    /// Takes float32 [rows, query heads then key heads then value heads, size], which it spoils.
    /// Norms and turns the queries and keys in place, adds to each step's history, and gives
    /// [rows, query heads x size]. The norms are both given or both null.
    virtual at::Tensor apply(std::int64_t layer, const at::Tensor& heads, const Norm* queryNorm,
                             const Norm* keyNorm) const = 0;
};

/// Of one row of logits. The entropy is not finite if any of them is not.
struct Odds {
    float logSum = 0; ///< A logit less this is a log-probability.
    float entropy = 0;
    TokenId likeliest = 0;
};

/// The operations in which nearly all of the time goes. Tensors are contiguous.
class Kernels {
public:
    virtual ~Kernels() = default;

    /// Whether the placement's type is multiplied at least as fast as float32.
    virtual bool fast() const = 0;
    virtual bool quantises() const = 0;
    virtual std::unique_ptr<Product> product(const Weights& weights) const = 0;
    /// Of each row of a float32 tensor.
    virtual at::Tensor normalise(const at::Tensor& input, const Norm& norm,
                                 at::ScalarType outputType) const = 0;
    /// The activation of each row's first half, times its second half.
    virtual at::Tensor gate(const at::Tensor& halves, Activation activation) const = 0;
    /// The spec and the steps must outlive it.
    virtual std::unique_ptr<Attention> attention(const TextSpec& spec, std::span<const Step> steps,
                                                 Geometry geometry) const = 0;
    /// What attention has stored of one layer: [keys and values, key heads, positions, size].
    virtual at::Tensor recall(const TextSpec& spec, const KeyValues& part,
                              std::int64_t layer) const = 0;
    /// Attention of every token to every token: [tokens, 3, heads, size] to [tokens, heads x size].
    virtual at::Tensor fullAttention(const at::Tensor& queryKeyValue) const = 0;
    /// [count, rows, in] x [count, in, out]. For `right`, its transpose may be what is contiguous.
    virtual at::Tensor multiply(const at::Tensor& left, const at::Tensor& right,
                                at::ScalarType outputType) const = 0;
    virtual std::vector<Odds> odds(const at::Tensor& logits) const = 0;
};

/// Throws an Error if it is not there.
at::Device deviceNamed(const std::string& name);

struct Options;
/// Sets this thread's number of workers, and gives the place for a model with these options.
Placement adopt(const Options& options);

/// The processor's own where they can run this placement, and libtorch's elsewhere.
const Kernels& kernelsFor(const Placement& placement);
const Kernels& torchKernels(bool fast);
/// Null if oneDNN cannot multiply this type on this processor.
const Kernels* cpuKernels(at::ScalarType type);
std::string oneDnnVersion();

} // namespace cebag::engine
