#include "core/engine/cpu/onednn.h"
#include "core/engine/cpu/parts.h"

#include <ATen/ops/constant_pad_nd.h>
#include <ATen/ops/zeros.h>

#include <numeric>

namespace cebag::engine::cpu {

namespace {

class PackedProduct : public Product {
public:
    PackedProduct(const Weights& weights, at::ScalarType arithmetic)
        : out_(weights.matrix.size(0)),
          arithmetic_(arithmetic),
          activation_(weights.activation),
          weights_(weights.shared ? asItLies(weights.matrix) : packed(weights.matrix, arithmetic)),
          bias_(weights.bias.defined() ? weights.bias.to(at::kFloat) : at::Tensor()) {}

    at::Tensor apply(const at::Tensor& input, at::ScalarType outputType) const override {
        const at::Tensor output =
            at::empty({input.size(0), out_}, arithmetic_ == at::kFloat ? at::kFloat : outputType);
        run(input, output, false);
        return output.to(outputType);
    }

    void addTo(const at::Tensor& sum, const at::Tensor& input) const override {
        run(input, sum, true);
    }

private:
    void run(const at::Tensor& input, const at::Tensor& output, bool accumulate) const {
        const Count rows = input.size(0);
        // On AVX2, oneDNN's activations take up to a quarter of the whole.
        const bool apart =
            arithmetic_ == at::kFloat && !accumulate && activation_ != Activation::None;
        multiply({matrixOf(rows, input.size(1), arithmetic_), weights_.layout,
                  matrixOf(rows, out_, output.scalar_type()),
                  bias_.defined() ? matrixOf(1, out_, at::kFloat) : Layout(),
                  apart ? Activation::None : activation_, accumulate},
                 input.to(arithmetic_).const_data_ptr(), weights_.storage.const_data_ptr(),
                 output.data_ptr(), bias_.defined() ? bias_.const_data_ptr<float>() : nullptr);
        if (apart) {
            forEachRow(output, [&](Count row) {
                loopsFor<float>().activate(output.data_ptr<float>() + row * out_, out_,
                                           activation_);
            });
        }
    }

    Count out_;
    at::ScalarType arithmetic_;
    Activation activation_;
    Packed weights_;
    at::Tensor bias_;
};

/// Rows as Loops::quantise() leaves them.
struct Quantised {
    at::Tensor bytes;
    at::Tensor steps;

    Quantised(const at::Tensor& rows, float limit)
        : bytes(at::empty(rows.sizes(), at::kByte)), steps(at::empty({rows.size(0)}, at::kFloat)) {
        const Count width = rows.size(1);
        const Scratch<float> scratch(width);
        withNumbers(rows, [&](const auto& loops, const auto* numbers) {
            forEachRow(rows, [&](Count row) {
                steps.data_ptr<float>()[row] =
                    loops.quantise(numbers + row * width, width, limit, scratch.own(),
                                   bytes.data_ptr<std::uint8_t>() + row * width);
            });
        });
    }
};

/// Without these instructions oneDNN has only slow code for bytes, so our own loop runs. It sums
/// pairs of products in 16 bits, which seven-bit weights fit.
bool hasVnni() {
    return processorHas(dnnl::cpu_isa::avx512_core_vnni) ||
           (processorHas(dnnl::cpu_isa::avx2_vnni) && !processorHas(dnnl::cpu_isa::avx512_core));
}

/// Four bytes to a word, with zeros to fill the last.
at::Tensor inWords(const at::Tensor& bytes) {
    const Count spare = roundedUp(bytes.size(1), 4) - bytes.size(1);
    return (spare == 0 ? bytes : at::constant_pad_nd(bytes, {0, spare})).view(at::kInt);
}

/// [panels, words, panel]
at::Tensor inPanels(const at::Tensor& weights) {
    const Count spare = roundedUp(weights.size(0), panel) - weights.size(0);
    return at::constant_pad_nd(inWords(weights), {0, 0, 0, spare})
        .unflatten(0, {-1, panel})
        .transpose(1, 2)
        .contiguous();
}

/// [rows, panels x panel]
at::Tensor timesPanels(const at::Tensor& bytes, const at::Tensor& panels) {
    // So many rows stay in the cache while the panels go by.
    constexpr Count block = 16 * byteRows;
    const at::Tensor left = inWords(bytes);
    const Count rows = left.size(0);
    const Count words = left.size(1);
    const Count stride = panels.size(0) * panel;
    at::Tensor sums = at::empty({rows, stride}, at::kInt);
    at::parallel_for(0, panels.size(0), 1, [&](Count begin, Count end) {
        for (Count row = 0; row < rows; row += block) {
            for (Count column = begin * panel; column < end * panel; column += panel) {
                allLoops().multiplyBytes({left.const_data_ptr<std::int32_t>() + row * words,
                                          panels.const_data_ptr<std::int32_t>() + column * words,
                                          std::min(block, rows - row), words,
                                          sums.data_ptr<std::int32_t>() + row * stride + column,
                                          stride});
            }
        }
    });
    return sums;
}

/// Each row of the weights and of the input has a step of its own, so no row affects another.
class QuantisedProduct : public Product {
public:
    explicit QuantisedProduct(const Weights& weights)
        : out_(weights.matrix.size(0)),
          activation_(weights.activation),
          offsets_(at::empty({out_}, at::kInt)),
          bias_(weights.bias.defined() ? weights.bias.to(at::kFloat) : at::zeros({out_})) {
        const Quantised rows(weights.matrix, vnni_ ? 127 : 63);
        const at::Tensor whole = rows.bytes.sub_(128).view(at::kChar);
        const Count in = whole.size(1);
        forEachRow(whole, [&](Count row) {
            const std::int8_t* const first = whole.const_data_ptr<std::int8_t>() + row * in;
            offsets_.data_ptr<std::int32_t>()[row] = 128 * std::accumulate(first, first + in, 0);
        });
        weights_ = vnni_ ? packed(whole, at::kByte) : Packed{.storage = inPanels(whole)};
        scales_ = rows.steps;
    }

    at::Tensor apply(const at::Tensor& input, at::ScalarType outputType) const override {
        at::Tensor output = at::empty({input.size(0), out_}, outputType);
        run(input, output, false);
        return output;
    }

    void addTo(const at::Tensor& sum, const at::Tensor& input) const override {
        run(input, sum, true);
    }

private:
    at::Tensor sumsOf(const at::Tensor& bytes) const {
        if (!vnni_) {
            return timesPanels(bytes, weights_.storage);
        }
        const Count count = bytes.size(0);
        at::Tensor sums = at::empty({count, out_}, at::kInt);
        multiply({matrixOf(count, bytes.size(1), at::kByte), weights_.layout,
                  matrixOf(count, out_, at::kInt)},
                 bytes.const_data_ptr(), weights_.storage.const_data_ptr(), sums.data_ptr());
        return sums;
    }

    void run(const at::Tensor& input, const at::Tensor& output, bool accumulate) const {
        const Quantised rows(input, 127);
        const at::Tensor sums = sumsOf(rows.bytes);
        const Columns columns{out_, offsets_.const_data_ptr<std::int32_t>(),
                              scales_.const_data_ptr<float>(), bias_.const_data_ptr<float>(),
                              activation_};
        withNumbers(output, [&](const auto& loops, auto* numbers) {
            forEachRow(sums, [&](Count row) {
                loops.dequantise(sums.const_data_ptr<std::int32_t>() + row * sums.size(1), columns,
                                 rows.steps.const_data_ptr<float>()[row], accumulate,
                                 numbers + row * out_);
            });
        });
    }

    bool vnni_ = hasVnni();
    Count out_;
    Activation activation_;
    Packed weights_;
    at::Tensor offsets_;
    at::Tensor scales_;
    at::Tensor bias_;
};

} // namespace

std::unique_ptr<Product> packedProduct(const Weights& weights, at::ScalarType arithmetic) {
    return std::make_unique<PackedProduct>(weights, arithmetic);
}

std::unique_ptr<Product> quantisedProduct(const Weights& weights) {
    return std::make_unique<QuantisedProduct>(weights);
}

} // namespace cebag::engine::cpu
