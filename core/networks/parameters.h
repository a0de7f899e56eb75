#pragma once

#include "core/domain/array.h"

#include <ATen/core/Generator.h>
#include <ATen/core/Tensor.h>

#include <optional>

namespace cebag::networks {

using Count = std::int64_t;

/// It shares the array's numbers.
at::Tensor tensorOf(const Array& array);
Array arrayOf(const at::Tensor& matrix);

/// A network's weights, by name. They come into being as its layout first asks for them, so that a
/// layout is written once. Torch's own modules draw from one global generator, with which folds
/// that are trained side by side would not repeat.
class Parameters {
public:
    explicit Parameters(std::uint64_t seed);
    /// Which must outlive this. Asking for what it lacks throws.
    explicit Parameters(const Learnt& learnt);

    /// New ones are uniform within `bound` of 0.
    at::Tensor get(const std::string& name, Count rows, Count columns, double bound);
    at::Tensor linear(const std::string& name, const at::Tensor& input, Count outputs);
    /// It drops nothing of what was learnt before.
    at::Tensor dropout(const at::Tensor& input);

    std::vector<at::Tensor> all() const;
    Learnt copy() const;

private:
    std::optional<at::Generator> random_;
    std::map<std::string, at::Tensor> tensors_;
};

} // namespace cebag::networks
