#pragma once

#include "core/engine/checkpoint.h"
#include "core/engine/kernels.h"

#include <initializer_list>
#include <memory>
#include <string>

/// The layers that all the networks share. Each takes and gives [rows, features];
/// the stream between them stays in float32 whatever the weights are.
namespace cebag::engine {

/// A matrix product. It hides the form in which the weights are kept.
class Linear {
public:
    Linear(Weights weights, const Placement& placement);

    at::Tensor operator()(const at::Tensor& input, at::ScalarType outputType = at::kFloat) const;
    void addTo(const at::Tensor& sum, const at::Tensor& input) const;

private:
    at::ScalarType inputType_;
    std::unique_ptr<Product> product_;
};

/// Throws an Error if an id has no row in an embedding table of this size.
void requireKnown(const Ids& ids, int vocabulary);

/// Makes layers from the tensors whose names start with a prefix.
class LayerReader {
public:
    struct Part {
        const char* name;
        std::int64_t out;
    };

    LayerReader(Checkpoint& checkpoint, const Placement& placement, std::string prefix = "");

    LayerReader under(const std::string& prefix) const;
    const Placement& placement() const { return placement_; }

    bool has(const std::string& name) const { return checkpoint_->has(prefix_ + name); }
    bool isAdapted(const std::string& name) const { return checkpoint_->isAdapted(prefix_ + name); }
    /// As Checkpoint::take(), but on the device.
    at::Tensor tensor(const std::string& name, at::IntArrayRef shape,
                      std::optional<at::ScalarType> type = {}) const;
    /// One product for all the parts, which read the same input; their outputs lie side by side.
    /// It is quantised if the placement says so.
    Linear linear(std::initializer_list<Part> parts, std::int64_t in, bool bias,
                  Activation activation = Activation::None) const;
    /// `name` is the weight's whole name.
    Norm rmsNorm(const std::string& name, std::int64_t width, double epsilon, double offset) const;
    Norm layerNorm(const std::string& name, std::int64_t width, double epsilon) const;

private:
    Checkpoint* checkpoint_;
    Placement placement_;
    std::string prefix_;
};

} // namespace cebag::engine
