#include "core/engine/cpu/onednn.h"
#include "core/engine/cpu/parts.h"

#include <ATen/Version.h>
#include <ATen/ops/stack.h>

namespace cebag::engine {

namespace cpu {

const AllLoops& allLoops() {
#ifdef CEBAG_X86_LOOPS
    static const AllLoops& chosen = []() -> const AllLoops& {
        const std::string name = at::get_cpu_capability();
        if (name == "AVX512") {
            return loopsAvx512;
        }
        return name == "AVX2" ? loopsAvx2 : loopsDefault;
    }();
    return chosen;
#else
    return loopsDefault;
#endif
}

namespace {

class CpuKernels : public Kernels {
public:
    explicit CpuKernels(at::ScalarType arithmetic) : arithmetic_(arithmetic) {}

    bool fast() const override { return true; }
    bool quantises() const override { return true; }

    std::unique_ptr<Product> product(const Weights& weights) const override {
        return weights.quantised ? quantisedProduct(weights) : packedProduct(weights, arithmetic_);
    }

    at::Tensor normalise(const at::Tensor& input, const Norm& norm,
                         at::ScalarType outputType) const override {
        at::Tensor output = at::empty(input.sizes(), outputType);
        const Count width = input.size(1);
        const auto* const rows = input.const_data_ptr<float>();
        const RowNorm plain = rowNormOf(norm);
        withNumbers(output, [&](const auto& loops, auto* numbers) {
            forEachRow(input, [&](Count row) {
                loops.normalise(rows + row * width, width, plain, numbers + row * width);
            });
        });
        return output;
    }

    at::Tensor gate(const at::Tensor& halves, Activation activation) const override {
        const Count width = halves.size(1) / 2;
        at::Tensor output = at::empty({halves.size(0), width}, halves.scalar_type());
        withNumbers(output, [&]<typename T>(const Loops<T>& loops, T* numbers) {
            const T* const rows = halves.const_data_ptr<T>();
            forEachRow(halves, [&](Count row) {
                loops.gate(rows + row * 2 * width, width, activation, numbers + row * width);
            });
        });
        return output;
    }

    std::unique_ptr<Attention> attention(const TextSpec& spec, std::span<const Step> steps,
                                         Geometry geometry) const override {
        return causalAttention(spec, steps, std::move(geometry));
    }

    at::Tensor recall(const TextSpec& spec, const KeyValues& part,
                      std::int64_t layer) const override {
        const at::Tensor values = part.storage[layer][1];
        const at::Tensor keys = part.storage[layer][0]
                                    .view({values.size(0), -1, values.size(2), panel})
                                    .mT()
                                    .flatten(1, 2);
        return at::stack({keys, values}).narrow(2, 0, part.length).narrow(3, 0, spec.headSize);
    }

    at::Tensor fullAttention(const at::Tensor& queryKeyValue) const override {
        return cpu::fullAttention(queryKeyValue.to(arithmetic_)).to(queryKeyValue.scalar_type());
    }

    at::Tensor multiply(const at::Tensor& left, const at::Tensor& right,
                        at::ScalarType outputType) const override {
        const at::Tensor from = left.to(arithmetic_);
        const at::Tensor by = right.to(arithmetic_);
        const at::Tensor to = at::empty({left.size(0), left.size(1), right.size(2)},
                                        arithmetic_ == at::kFloat ? at::kFloat : outputType);
        // By name, since an axis of one has any stride, and an odd one would rule out fast kernels.
        const auto dense = [](const at::Tensor& tensor) -> Layout {
            return {tensor.sizes().vec(), typeOf(tensor.scalar_type()),
                    tensor.is_contiguous() ? Order::abc : Order::acb};
        };
        cpu::multiply({dense(from), dense(by), dense(to)}, from.const_data_ptr(),
                      by.const_data_ptr(), to.data_ptr());
        return to.to(outputType);
    }

    std::vector<Odds> odds(const at::Tensor& logits) const override {
        std::vector<Odds> rows(static_cast<std::size_t>(logits.size(0)));
        const Count width = logits.size(1);
        forEachRow(logits, [&](Count row) {
            const Spread spread =
                loopsFor<float>().spread(logits.const_data_ptr<float>() + row * width, width);
            rows[row] = {spread.logSum, spread.entropy, static_cast<TokenId>(spread.likeliest)};
        });
        return rows;
    }

private:
    at::ScalarType arithmetic_;
};

} // namespace

} // namespace cpu

const Kernels* cpuKernels(at::ScalarType type) {
    static const cpu::CpuKernels single(at::kFloat);
    static const cpu::CpuKernels half(at::kBFloat16);
    if (type == at::kFloat) {
        return &single;
    }
    if (cpu::processorHas(dnnl::cpu_isa::avx512_core_bf16)) {
        return &half;
    }
    // Without such instructions, bfloat16 weights are widened on their way into the registers.
    static const bool widens = cpu::multipliesFast(at::kFloat, at::kBFloat16);
    return widens ? &single : nullptr;
}

} // namespace cebag::engine
