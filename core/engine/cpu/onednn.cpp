#include "core/engine/cpu/onednn.h"

#include "core/domain/recent.h"
#include "core/engine/kernels.h"

#include <ATen/Parallel.h>
#include <ATen/ops/empty.h>
#include <omp.h>

#include <format>
#include <span>
#include <utility>

namespace cebag::engine {

std::string oneDnnVersion() {
    const dnnl_version_t& version = *dnnl::version();
    return std::format("oneDNN {}.{}.{}", version.major, version.minor, version.patch);
}

namespace cpu {

namespace {

const dnnl::engine& processor() {
    static const dnnl::engine engine = [] {
        // Each length of text makes its own, and the usual 1,024 take hundreds of megabytes.
        dnnl::set_primitive_cache_capacity(256);
        return dnnl::engine(dnnl::engine::kind::cpu, 0);
    }();
    return engine;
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

/// One layout of the right side must serve every number of rows, so it is chosen for a middling
/// one. Empty if oneDNN cannot multiply the types.
dnnl::matmul::primitive_desc typicalProduct(const Layout& right, at::ScalarType leftType) {
    constexpr std::int64_t rows = 256;
    const dnnl::memory::dims sizes = right.get_dims();
    return {processor(),
            matrixOf(rows, sizes[0], leftType),
            {sizes, right.get_data_type(), Order::any},
            matrixOf(rows, sizes[1], leftType == at::kByte ? at::kInt : at::kFloat),
            {},
            /*allow_empty=*/true};
}

/// A primitive with its arguments, which want only their addresses.
struct Plan {
    dnnl::primitive primitive;
    std::unordered_map<int, dnnl::memory> arguments;
    dnnl::stream stream{processor()};

    Plan(dnnl::primitive made, std::initializer_list<std::pair<int, Layout>> layouts)
        : primitive(std::move(made)) {
        for (const auto& [name, layout] : layouts) {
            arguments[name] = dnnl::memory(layout, processor(), DNNL_MEMORY_NONE);
        }
    }

    void run(std::initializer_list<std::pair<int, const void*>> addresses) {
        for (const auto& [name, address] : addresses) {
            arguments.at(name).set_data_handle(const_cast<void*>(address));
        }
        primitive.execute(stream, arguments);
        stream.wait();
    }
};

/// Each layer repeats the last one's shapes, and oneDNN takes as long to find a plan in its own
/// cache as to run it. A plan belongs to the thread that made it.
template <typename Key, typename Make>
std::shared_ptr<Plan> planFor(const Key& key, const Make& make) {
    thread_local Recent<std::pair<int, Key>, std::shared_ptr<Plan>> plans(32);
    const std::pair whole(omp_get_max_threads(), key);
    std::shared_ptr<Plan> plan = plans.find(whole).value_or(nullptr);
    if (!plan) {
        plans.add(whole, plan = std::make_shared<Plan>(make()), 1);
    }
    return plan;
}

/// What each index along one axis adds to an element's place.
std::vector<std::int64_t> placesAlong(const Layout& layout, std::size_t axis) {
    const dnnl::memory::dims blocks = layout.get_inner_blks();
    const dnnl::memory::dims axes = layout.get_inner_idxs();
    const std::int64_t stride = layout.get_strides()[axis];
    std::vector<std::int64_t> places(static_cast<std::size_t>(layout.get_dims()[axis]));
    for (std::size_t index = 0; index < places.size(); ++index) {
        auto rest = static_cast<std::int64_t>(index);
        std::int64_t inner = 1;
        for (std::size_t level = blocks.size(); level-- > 0; inner *= blocks[level]) {
            if (std::cmp_equal(axes[level], axis)) {
                places[index] += rest % blocks[level] * inner;
                rest /= blocks[level];
            }
        }
        places[index] += rest * stride;
    }
    return places;
}

/// Without instructions for bfloat16, oneDNN's own reordering of it takes 40 s for a gigabyte.
void scatter(const at::Tensor& matrix, const Packed& target) {
    const std::vector<std::int64_t> inputs = placesAlong(target.layout, 0);
    const std::vector<std::int64_t> outputs = placesAlong(target.layout, 1);
    auto* const to = static_cast<at::BFloat16*>(target.storage.zero_().data_ptr());
    at::parallel_for(0, matrix.size(0), 1, [&](std::int64_t begin, std::int64_t end) {
        const auto* from = matrix.const_data_ptr<at::BFloat16>() + begin * matrix.size(1);
        for (const std::int64_t output : std::span(outputs).subspan(begin, end - begin)) {
            for (const std::int64_t input : inputs) {
                to[output + input] = *from++;
            }
        }
    });
}

} // namespace

dnnl::memory::data_type typeOf(at::ScalarType type) {
    using enum dnnl::memory::data_type;
    switch (type) {
    case at::kBFloat16:
        return bf16;
    case at::kByte:
        return u8;
    case at::kChar:
        return s8;
    case at::kInt:
        return s32;
    default:
        return f32;
    }
}

Layout matrixOf(std::int64_t rows, std::int64_t columns, at::ScalarType type) {
    return {{rows, columns}, typeOf(type), Order::ab};
}

void multiply(const Multiplication& what, const void* left, const void* right, void* result,
              const float* bias) {
    planFor(what,
            [&]() -> Plan {
                return {dnnl::matmul({processor(), what.left, what.right, what.bias, what.result,
                                      afterwards(what.activation, what.accumulate)}),
                        {{DNNL_ARG_SRC, what.left},
                         {DNNL_ARG_WEIGHTS, what.right},
                         {DNNL_ARG_BIAS, what.bias},
                         {DNNL_ARG_DST, what.result}}};
            })
        ->run({{DNNL_ARG_SRC, left},
               {DNNL_ARG_WEIGHTS, right},
               {DNNL_ARG_BIAS, bias},
               {DNNL_ARG_DST, result}});
}

void reorder(const Layout& from, const void* source, const Layout& to, void* target) {
    planFor(std::pair(from, to), [&]() -> Plan {
        return {dnnl::reorder({processor(), from, processor(), to}),
                {{DNNL_ARG_FROM, from}, {DNNL_ARG_TO, to}}};
    })->run({{DNNL_ARG_FROM, source}, {DNNL_ARG_TO, target}});
}

Layout packedLayout(const Layout& right, at::ScalarType leftType) {
    return typicalProduct(right, leftType).weights_desc();
}

bool multipliesFast(at::ScalarType leftType, at::ScalarType rightType) {
    const auto product = typicalProduct(matrixOf(64, 64, rightType), leftType);
    return product && !std::string_view(product.impl_info_str()).starts_with("ref");
}

Packed asItLies(const at::Tensor& matrix) {
    return {{{matrix.size(1), matrix.size(0)}, typeOf(matrix.scalar_type()), Order::ba}, matrix};
}

Packed packed(const at::Tensor& matrix, at::ScalarType leftType) {
    const Layout plain = asItLies(matrix).layout;
    Packed result{packedLayout(plain, leftType)};
    result.storage = at::empty({static_cast<std::int64_t>(result.layout.get_size())}, at::kByte);
    if (matrix.scalar_type() == at::kBFloat16 && leftType == at::kFloat) {
        scatter(matrix, result);
    } else {
        reorder(plain, matrix.const_data_ptr(), result.layout, result.storage.data_ptr());
    }
    return result;
}

bool processorHas(dnnl::cpu_isa instructions) {
    const auto needed = static_cast<unsigned>(instructions);
    return (static_cast<unsigned>(dnnl::get_effective_cpu_isa()) & needed) == needed;
}

} // namespace cpu

} // namespace cebag::engine
