#include "core/engine/experts.h"

#include <ATen/ops/cat.h>

namespace cebag::engine {

namespace {

std::vector<Linear> readEach(const LayerReader& layer, const std::string& name,
                             at::IntArrayRef shape) {
    const Placement& placement = layer.placement();
    std::vector<Linear> linears;
    for (const at::Tensor& matrix : layer.tensor(name, shape, placement.type).unbind()) {
        linears.emplace_back(Weights{.matrix = matrix, .quantised = placement.quantised},
                             placement);
    }
    return linears;
}

} // namespace

Experts::Experts(const TextSpec& spec, const LayerReader& layer)
    : kernels_(&kernelsFor(layer.placement())),
      type_(layer.placement().type),
      activation_(spec.activation),
      chosen_(spec.expertsChosen),
      // Never in eight bits: a small error would choose another expert.
      router_({layer.tensor("router.layer.weight", {spec.experts, spec.width})}, layer.placement()),
      gateUps_(readEach(layer, "input_linear.weight",
                        {spec.experts, std::int64_t{2} * spec.feedForward, spec.width})),
      downs_(
          readEach(layer, "output_linear.weight", {spec.experts, spec.width, spec.feedForward})) {}

Routes Experts::operator()(const at::Tensor& input) const {
    const auto [logits, chosen] = router_(input).topk(chosen_, 1);
    const at::Tensor order = chosen.flatten().argsort(/*stable=*/true, 0);
    const at::Tensor counts = chosen.flatten().bincount({}, std::ssize(downs_)).cpu();
    const std::vector<at::Tensor> shares =
        input.index_select(0, order.floor_divide(chosen_))
            .split_with_sizes({counts.const_data_ptr<std::int64_t>(), downs_.size()});
    std::vector<at::Tensor> outputs;
    for (std::size_t expert = 0; expert < shares.size(); ++expert) {
        if (shares[expert].size(0) > 0) {
            outputs.push_back(downs_[expert](
                kernels_->gate(gateUps_[expert](shares[expert], type_), activation_)));
        }
    }
    return {chosen, logits.softmax(1),
            at::cat(outputs).index_select(0, order.argsort()).unflatten(0, {-1, chosen_})};
}

} // namespace cebag::engine
