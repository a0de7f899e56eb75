#pragma once

#include "core/engine/cpu/loops.h"
#include "core/engine/kernels.h"

#include <ATen/Parallel.h>
#include <ATen/ops/empty.h>

/// The parts of the processor's kernels.
namespace cebag::engine::cpu {

/// Those of the instruction set that libtorch chose, so that ATEN_CPU_CAPABILITY holds both.
const AllLoops& allLoops();

template <typename T>
const Loops<T>& loopsFor() {
    if constexpr (std::is_same_v<T, float>) {
        return allLoops().single;
    } else {
        return allLoops().half;
    }
}

/// Calls `work` with the loops of the tensor's type and a pointer to its numbers.
template <typename Work>
void withNumbers(const at::Tensor& tensor, const Work& work) {
    if (tensor.scalar_type() == at::kFloat) {
        work(loopsFor<float>(), tensor.data_ptr<float>());
    } else {
        work(loopsFor<c10::BFloat16>(), tensor.data_ptr<c10::BFloat16>());
    }
}

/// Shares the rows among the threads, unless they are too few numbers to be worth waking one.
template <typename Work>
void forEachRow(const at::Tensor& rows, const Work& work) {
    constexpr Count worthAThread = 8192;
    at::parallel_for(0, rows.size(0), worthAThread / rows.size(-1), [&](Count first, Count end) {
        for (Count row = first; row < end; ++row) {
            work(row);
        }
    });
}

/// Memory for each thread to work in.
template <typename T>
class Scratch {
public:
    explicit Scratch(Count count)
        : stride_(roundedUp(count, 64)),
          storage_(
              at::empty({at::get_num_threads() * stride_}, c10::CppTypeToScalarType<T>::value)) {}

    T* own() const { return storage_.data_ptr<T>() + at::get_thread_num() * stride_; }

private:
    Count stride_;
    at::Tensor storage_;
};

inline RowNorm rowNormOf(const Norm& norm) {
    return {norm.weight.const_data_ptr<float>(),
            norm.bias.defined() ? norm.bias.const_data_ptr<float>() : nullptr,
            static_cast<float>(norm.epsilon)};
}

/// `arithmetic` is the type in which the processor multiplies the weights' type.
std::unique_ptr<Product> packedProduct(const Weights& weights, at::ScalarType arithmetic);
std::unique_ptr<Product> quantisedProduct(const Weights& weights);
std::unique_ptr<Attention> causalAttention(const TextSpec& spec, std::span<const Step> steps,
                                           Geometry geometry);
at::Tensor fullAttention(const at::Tensor& queryKeyValue);

} // namespace cebag::engine::cpu
