#pragma once

#include "core/domain/model_spec.h"

#include <ATen/core/Tensor.h>
#include <oneapi/dnnl/dnnl.hpp>

/// Matrix products in oneDNN, on plain pointers.
namespace cebag::engine::cpu {

using Layout = dnnl::memory::desc;
using Order = dnnl::memory::format_tag;

dnnl::memory::data_type typeOf(at::ScalarType type);
Layout matrixOf(std::int64_t rows, std::int64_t columns, at::ScalarType type);

struct Multiplication {
    Layout left;
    Layout right;
    Layout result;
    Layout bias; ///< Empty for none.
    Activation activation = Activation::None;
    bool accumulate = false;

    bool operator==(const Multiplication&) const = default;
};

/// On as many threads as OpenMP gives the calling one.
void multiply(const Multiplication& what, const void* left, const void* right, void* result,
              const float* bias = nullptr);
void reorder(const Layout& from, const void* source, const Layout& to, void* target);

/// The layout in which oneDNN would like the right side, for left sides of that type.
Layout packedLayout(const Layout& right, at::ScalarType leftType);
/// Whether it has more than its slow reference code for these types.
bool multipliesFast(at::ScalarType leftType, at::ScalarType rightType);

/// A right side that is kept.
struct Packed {
    Layout layout;
    at::Tensor storage;
};
/// Both take [out, in]. The first makes no copy.
Packed asItLies(const at::Tensor& matrix);
Packed packed(const at::Tensor& matrix, at::ScalarType leftType);

bool processorHas(dnnl::cpu_isa instructions);

} // namespace cebag::engine::cpu
