#include "core/engine/layers.h"

#include <ATen/ops/cat.h>

#include <algorithm>
#include <format>

namespace cebag::engine {

Linear::Linear(Weights weights, const Placement& placement) : inputType_(placement.type) {
    weights.matrix = weights.matrix.to(placement.type).contiguous();
    product_ = kernelsFor(placement).product(weights);
}

at::Tensor Linear::operator()(const at::Tensor& input, at::ScalarType outputType) const {
    return product_->apply(input.to(inputType_).contiguous(), outputType);
}

void Linear::addTo(const at::Tensor& sum, const at::Tensor& input) const {
    product_->addTo(sum, input.to(inputType_).contiguous());
}

void requireKnown(const Ids& ids, int vocabulary) {
    if (std::ranges::any_of(ids, [&](TokenId id) { return id < 0 || id >= vocabulary; })) {
        throw Error(std::format("The tokenizer gave a token beyond the model's {}.", vocabulary),
                    "Check that its tokenizer and its weights belong together.");
    }
}

LayerReader::LayerReader(Checkpoint& checkpoint, const Placement& placement, std::string prefix)
    : checkpoint_(&checkpoint), placement_(placement), prefix_(std::move(prefix)) {}

LayerReader LayerReader::under(const std::string& prefix) const {
    return {*checkpoint_, placement_, prefix_ + prefix};
}

at::Tensor LayerReader::tensor(const std::string& name, at::IntArrayRef shape,
                               std::optional<at::ScalarType> type) const {
    return checkpoint_->take(prefix_ + name, shape, type).to(placement_.device);
}

Linear LayerReader::linear(std::initializer_list<Part> parts, std::int64_t in, bool bias,
                           Activation activation) const {
    std::vector<Checkpoint::Rows> matrices;
    std::vector<at::Tensor> biases;
    for (const Part& part : parts) {
        matrices.push_back({prefix_ + part.name + ".weight", part.out});
        if (bias) {
            biases.push_back(tensor(part.name + std::string(".bias"), {part.out}));
        }
    }
    return {{checkpoint_->takeStacked(matrices, in, placement_.type).to(placement_.device),
             bias ? at::cat(biases) : at::Tensor(), activation, false, placement_.quantised},
            placement_};
}

Norm LayerReader::rmsNorm(const std::string& name, std::int64_t width, double epsilon,
                          double offset) const {
    return {tensor(name, {width}).to(at::kFloat).add(offset), {}, epsilon};
}

Norm LayerReader::layerNorm(const std::string& name, std::int64_t width, double epsilon) const {
    return {tensor(name + ".weight", {width}).to(at::kFloat),
            tensor(name + ".bias", {width}).to(at::kFloat), epsilon};
}

} // namespace cebag::engine
