#include "core/engine/kernels.h"

#include <ATen/ops/empty.h>
#include <oneapi/dnnl/dnnl.hpp>

#include <algorithm>
#include <cmath>
#include <format>
#include <optional>

namespace cebag::engine {

namespace {

using dnnl::memory;
using Layout = memory::format_tag;

const dnnl::engine& processor() {
    static const dnnl::engine engine(dnnl::engine::kind::cpu, 0);
    return engine;
}

memory::data_type typeOf(at::ScalarType type) {
    return type == at::kBFloat16 ? memory::data_type::bf16 : memory::data_type::f32;
}

memory::desc describe(const at::Tensor& tensor) {
    return {tensor.sizes().vec(), typeOf(tensor.scalar_type()), tensor.strides().vec()};
}

memory wrap(const memory::desc& layout, const at::Tensor& tensor) {
    return {layout, processor(), tensor.data_ptr()};
}

memory wrap(const at::Tensor& tensor) {
    return wrap(describe(tensor), tensor);
}

void execute(const dnnl::primitive& primitive, const std::unordered_map<int, memory>& arguments) {
    dnnl::stream stream(processor());
    primitive.execute(stream, arguments);
    stream.wait();
}

dnnl::primitive_attr afterwards(Activation activation, bool accumulate) {
    dnnl::post_ops steps;
    switch (activation) {
    case Activation::Silu:
        steps.append_eltwise(dnnl::algorithm::eltwise_swish, 1, 0);
        break;
    case Activation::QuickGelu:
        steps.append_eltwise(dnnl::algorithm::eltwise_swish, 1.702F, 0);
        break;
    case Activation::Gelu:
        steps.append_eltwise(dnnl::algorithm::eltwise_gelu_erf, 0, 0);
        break;
    case Activation::GeluTanh:
        steps.append_eltwise(dnnl::algorithm::eltwise_gelu_tanh, 0, 0);
        break;
    case Activation::None:
        break;
    }
    if (accumulate) {
        steps.append_sum();
    }
    dnnl::primitive_attr attributes;
    attributes.set_post_ops(steps);
    return attributes;
}

/// The layout in which oneDNN would like the weights; empty if it cannot multiply the type.
memory::desc packedLayout(memory::dim in, memory::dim out, memory::data_type type) {
    // One layout must serve every number of rows, so it is chosen for a middling one.
    constexpr memory::dim rows = 256;
    const dnnl::matmul::primitive_desc plan(
        processor(), {{rows, in}, type, Layout::ab}, {{in, out}, type, Layout::any},
        {{rows, out}, memory::data_type::f32, Layout::ab}, {}, /*allow_empty=*/true);
    return plan ? plan.weights_desc() : memory::desc();
}

class PackedProduct : public Product {
public:
    explicit PackedProduct(const Weights& weights)
        : out_(weights.matrix.size(0)),
          activation_(weights.activation),
          storage_(weights.matrix.t()),
          weights_(wrap(storage_)) {
        if (!weights.shared) {
            const memory::desc layout =
                packedLayout(storage_.size(0), out_, typeOf(storage_.scalar_type()));
            const at::Tensor storage =
                at::empty({static_cast<std::int64_t>(layout.get_size())}, at::kByte);
            const memory packed = wrap(layout, storage);
            execute(dnnl::reorder(weights_, packed),
                    {{DNNL_ARG_FROM, weights_}, {DNNL_ARG_TO, packed}});
            storage_ = storage;
            weights_ = packed;
        }
        if (weights.bias.defined()) {
            bias_ = weights.bias.to(at::kFloat).unsqueeze(0);
        }
    }

    at::Tensor apply(const at::Tensor& input, at::ScalarType outputType) override {
        at::Tensor output = at::empty({input.size(0), out_}, outputType);
        multiply(input, output, false);
        return output;
    }

    void addTo(const at::Tensor& sum, const at::Tensor& input) override {
        multiply(input, sum, true);
    }

private:
    struct Call {
        std::int64_t rows = 0;
        at::ScalarType outputType = at::kFloat;
        bool accumulate = false;

        bool operator==(const Call&) const = default;
    };

    void multiply(const at::Tensor& input, const at::Tensor& output, bool accumulate) {
        // Decoding repeats one shape, and even a cached plan takes as long to find as to run.
        if (const Call call{input.size(0), output.scalar_type(), accumulate}; call != lastCall_) {
            const auto dense = [](const at::Tensor& tensor) {
                return memory({tensor.sizes().vec(), typeOf(tensor.scalar_type()), Layout::ab},
                              processor(), DNNL_MEMORY_NONE);
            };
            arguments_ = {{DNNL_ARG_SRC, dense(input)},
                          {DNNL_ARG_WEIGHTS, weights_},
                          {DNNL_ARG_DST, dense(output)}};
            memory::desc bias;
            if (bias_.defined()) {
                bias = describe(bias_);
                arguments_[DNNL_ARG_BIAS] = wrap(bias_);
            }
            primitive_ = dnnl::matmul(
                {processor(), arguments_[DNNL_ARG_SRC].get_desc(), weights_.get_desc(), bias,
                 arguments_[DNNL_ARG_DST].get_desc(), afterwards(activation_, accumulate)});
            lastCall_ = call;
        }
        arguments_[DNNL_ARG_SRC].set_data_handle(input.data_ptr());
        arguments_[DNNL_ARG_DST].set_data_handle(output.data_ptr());
        execute(primitive_, arguments_);
    }

    std::int64_t out_;
    Activation activation_;
    at::Tensor storage_;
    memory weights_;
    at::Tensor bias_;
    std::optional<Call> lastCall_;
    dnnl::matmul primitive_;
    std::unordered_map<int, memory> arguments_;
};

/// Attention for one head and one block of queries, as two products and a softmax. Over a thousand
/// patches this is several times as fast as libtorch's fused operator.
class HeadAttention {
public:
    HeadAttention(const at::Tensor& query, const at::Tensor& keys, const at::Tensor& values,
                  const at::Tensor& output)
        : scoreStorage_(at::empty({query.size(0), keys.size(1)}, at::kFloat)),
          shareStorage_(at::empty(scoreStorage_.sizes(), query.scalar_type())),
          scores_(wrap(scoreStorage_)),
          shares_(wrap(shareStorage_)),
          score_({processor(), describe(query), describe(keys), scores_.get_desc(),
                  scaledBy(1 / std::sqrt(static_cast<float>(query.size(1))))}),
          softmax_({processor(), dnnl::prop_kind::forward_inference,
                    dnnl::algorithm::softmax_accurate, scores_.get_desc(), shares_.get_desc(), 1}),
          mix_({processor(), shares_.get_desc(), describe(values), describe(output)}) {}

    /// The tensors must have the sizes and strides of those that it was made with.
    void run(const at::Tensor& query, const at::Tensor& keys, const at::Tensor& values,
             const at::Tensor& output) const {
        execute(
            score_,
            {{DNNL_ARG_SRC, wrap(query)}, {DNNL_ARG_WEIGHTS, wrap(keys)}, {DNNL_ARG_DST, scores_}});
        execute(softmax_, {{DNNL_ARG_SRC, scores_}, {DNNL_ARG_DST, shares_}});
        execute(mix_, {{DNNL_ARG_SRC, shares_},
                       {DNNL_ARG_WEIGHTS, wrap(values)},
                       {DNNL_ARG_DST, wrap(output)}});
    }

private:
    static dnnl::primitive_attr scaledBy(float factor) {
        dnnl::post_ops steps;
        steps.append_eltwise(dnnl::algorithm::eltwise_linear, factor, 0);
        dnnl::primitive_attr attributes;
        attributes.set_post_ops(steps);
        return attributes;
    }

    at::Tensor scoreStorage_;
    at::Tensor shareStorage_;
    memory scores_;
    memory shares_;
    dnnl::matmul score_;
    dnnl::softmax_forward softmax_;
    dnnl::matmul mix_;
};

class OneDnnKernels : public Kernels {
public:
    explicit OneDnnKernels(at::ScalarType type) : type_(type) {}

    bool native() const override {
        const auto needed = static_cast<unsigned>(dnnl::cpu_isa::avx512_core_bf16);
        return type_ == at::kFloat ||
               (static_cast<unsigned>(dnnl::get_effective_cpu_isa()) & needed) == needed;
    }

    std::unique_ptr<Product> product(const Weights& weights) const override {
        return std::make_unique<PackedProduct>(weights);
    }

    at::Tensor fullAttention(const at::Tensor& queryKeyValue) const override {
        const std::int64_t tokens = queryKeyValue.size(0);
        // A block's scores should stay in the cores' own caches.
        constexpr std::int64_t scoresPerBlock = 1 << 18;
        const std::int64_t blockRows = std::max<std::int64_t>(64, scoresPerBlock / tokens);

        const at::Tensor parts = queryKeyValue.permute({1, 2, 0, 3});
        const at::Tensor queries = parts[0].contiguous();
        const at::Tensor keys = parts[1].transpose(1, 2).contiguous();
        const at::Tensor values = parts[2].contiguous();
        const at::Tensor output = at::empty(queries.sizes(), type_);
        for (std::int64_t first = 0; first < tokens; first += blockRows) {
            const at::Tensor from = queries.slice(1, first, first + blockRows);
            const at::Tensor to = output.slice(1, first, first + blockRows);
            const HeadAttention attention(from[0], keys[0], values[0], to[0]);
            for (std::int64_t head = 0; head < queries.size(0); ++head) {
                attention.run(from[head], keys[head], values[head], to[head]);
            }
        }
        return output.transpose(0, 1).flatten(1).contiguous();
    }

    at::Tensor multiply(const at::Tensor& left, const at::Tensor& right,
                        at::ScalarType outputType) const override {
        at::Tensor output = at::empty({left.size(0), left.size(1), right.size(2)}, outputType);
        // By name, since an axis of one has any stride, and an odd one would rule out fast kernels.
        const auto dense = [](const at::Tensor& tensor) {
            return wrap({tensor.sizes().vec(), typeOf(tensor.scalar_type()),
                         tensor.is_contiguous() ? Layout::abc : Layout::acb},
                        tensor);
        };
        const memory from = dense(left);
        const memory by = dense(right);
        const memory to = dense(output);
        execute(dnnl::matmul({processor(), from.get_desc(), by.get_desc(), to.get_desc()}),
                {{DNNL_ARG_SRC, from}, {DNNL_ARG_WEIGHTS, by}, {DNNL_ARG_DST, to}});
        return output;
    }

private:
    at::ScalarType type_;
};

} // namespace

const Kernels* oneDnnKernels(at::ScalarType type) {
    static const OneDnnKernels single(at::kFloat);
    static const OneDnnKernels half(at::kBFloat16);
    static const bool multipliesHalves = !packedLayout(64, 64, memory::data_type::bf16).is_zero();
    if (type == at::kFloat) {
        return &single;
    }
    return multipliesHalves ? &half : nullptr;
}

std::string oneDnnVersion() {
    const dnnl_version_t& version = *dnnl::version();
    return std::format("oneDNN {}.{}.{}", version.major, version.minor, version.patch);
}

} // namespace cebag::engine
