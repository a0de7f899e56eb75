#include "core/networks/parameters.h"

#include "core/networks/networks.h"

#include <ATen/CPUGeneratorImpl.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/from_blob.h>
#include <ATen/ops/linear.h>

#include <cmath>

namespace cebag::networks {

Error misfit() {
    return {"The trained detector does not fit what it is given.",
            "Train it again, on this model's answers."};
}

at::Tensor tensorOf(const Array& array) {
    return at::from_blob(const_cast<float*>(array.numbers.data()),
                         {static_cast<Count>(array.rows), static_cast<Count>(array.columns)},
                         at::kFloat);
}

Array arrayOf(const at::Tensor& matrix) {
    const at::Tensor dense = matrix.detach().contiguous();
    const auto* const first = dense.const_data_ptr<float>();
    return {static_cast<std::size_t>(dense.size(0)), static_cast<std::size_t>(dense.size(1)),
            std::vector<float>(first, first + dense.numel())};
}

Parameters::Parameters(std::uint64_t seed) : random_(at::detail::createCPUGenerator(seed)) {}

Parameters::Parameters(const Learnt& learnt) {
    for (const auto& [name, array] : learnt) {
        tensors_[name] = tensorOf(array);
    }
}

at::Tensor Parameters::get(const std::string& name, Count rows, Count columns, double bound) {
    at::Tensor& tensor = tensors_[name];
    if (!tensor.defined() && random_) {
        tensor = at::empty({rows, columns}).uniform_(-bound, bound, random_).requires_grad_();
    }
    if (!tensor.defined() || tensor.size(0) != rows || tensor.size(1) != columns) {
        throw misfit();
    }
    return tensor;
}

at::Tensor Parameters::linear(const std::string& name, const at::Tensor& input, Count outputs) {
    const double bound = 1 / std::sqrt(static_cast<double>(input.size(-1)));
    const at::Tensor weight = get(name + ".weight", outputs, input.size(-1), bound);
    return at::linear(input, weight, get(name + ".bias", 1, outputs, bound).squeeze(0));
}

at::Tensor Parameters::dropout(const at::Tensor& input) {
    constexpr double kept = 0.9;
    return random_
               ? input.mul(at::empty(input.sizes()).uniform_(0, 1, random_).lt_(kept).div_(kept))
               : input;
}

std::vector<at::Tensor> Parameters::all() const {
    std::vector<at::Tensor> tensors;
    tensors.reserve(tensors_.size());
    for (const auto& [name, tensor] : tensors_) {
        tensors.push_back(tensor);
    }
    return tensors;
}

Learnt Parameters::copy() const {
    Learnt learnt;
    for (const auto& [name, tensor] : tensors_) {
        learnt[name] = arrayOf(tensor);
    }
    return learnt;
}

} // namespace cebag::networks
