#include "core/networks/recurrence.h"

#include <ATen/ops/constant_pad_nd.h>
#include <ATen/ops/linear.h>
#include <ATen/ops/tensor.h>
#include <Eigen/Core>
#include <torch/csrc/autograd/custom_function.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

namespace cebag::networks {

namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

/// Reaches the rows of a contiguous tensor as stretches of `units` numbers.
class Stretches {
public:
    Stretches(const at::Tensor& tensor, Count units)
        : numbers_(tensor.data_ptr<float>()), parts_(tensor.size(-1) / units), units_(units) {}

    Eigen::Map<Eigen::ArrayXf> operator()(Count row, Count part = 0) const {
        return {numbers_ + (row * parts_ + part) * units_, units_};
    }

private:
    float* numbers_;
    Count parts_;
    Count units_;
};

/// The order of PyTorch's weights, and then what else is kept of each step.
enum Gate : Count { Reset, Update, News, Recalled };

/// The part of a GRU that must go step by step. On a processor libtorch's own spends most of its
/// time on each step's dozen small operations and their graph, which one fused node saves. `gates`
/// and the result have the input's rows, and what is kept is [directions, places in the packing].
struct Recurrence : torch::autograd::Function<Recurrence> {
    static at::Tensor forward(AutogradContext* context, const at::Tensor& gates,
                              const at::Tensor& weight, const at::Tensor& bias,
                              const at::Tensor& order, const std::vector<Count>& sizes) {
        const Count rows = gates.size(0);
        const Count ways = weight.size(0);
        const Count units = weight.size(2);
        const at::Tensor transposed = weight.mT().contiguous();
        const at::Tensor states = gates.new_zeros({ways, rows, units}); // Before each step.
        const at::Tensor gated = gates.new_empty({ways, rows, 4 * units});
        at::Tensor output = gates.new_empty({rows, ways * units});
        const Stretches given(gates, units);
        const Stretches before(states, units);
        const Stretches kept(gated, units);
        const Stretches after(output, units);
        const Stretches offset(bias, units);
        const auto* const rowAt = order.const_data_ptr<Count>();
        Count first = 0;
        for (std::size_t step = 0; step < sizes.size(); first += sizes[step++]) {
            const Count size = sizes[step];
            const at::Tensor product = states.narrow(1, first, size).bmm(transposed);
            const Stretches heard(product, units);
            for (Count at = 0; at < ways * size; ++at) {
                const Count way = at / size;
                const Count place = way * rows + first + at % size;
                const Count row = rowAt[place];
                for (const Gate gate : {Reset, Update}) {
                    kept(place, gate) =
                        (given(row, 3 * way + gate) + heard(at, gate) + offset(way, gate))
                            .logistic();
                }
                kept(place, Recalled) = heard(at, News) + offset(way, News);
                kept(place, News) =
                    (given(row, 3 * way + News) + kept(place, Reset) * kept(place, Recalled))
                        .tanh();
                after(row, way) =
                    kept(place, News) + kept(place, Update) * (before(place) - kept(place, News));
                if (step + 1 < sizes.size() && at % size < sizes[step + 1]) {
                    before(place + size) = after(row, way);
                }
            }
        }
        context->save_for_backward({weight, states, gated, order});
        context->saved_data["sizes"] = sizes;
        return output;
    }

    static variable_list backward(AutogradContext* context, const variable_list& outputs) {
        const variable_list saved = context->get_saved_variables();
        const std::vector<Count> sizes = context->saved_data["sizes"].toIntVector();
        const at::Tensor& weight = saved[0];
        const at::Tensor& states = saved[1];
        const Count ways = states.size(0);
        const Count rows = states.size(1);
        const Count units = states.size(2);
        const at::Tensor ofOutput = outputs[0].contiguous();
        const at::Tensor ofGates = states.new_empty({rows, ways * 3 * units});
        const at::Tensor ofProducts = states.new_empty({ways, rows, 3 * units});
        const Stretches before(states, units);
        const Stretches kept(saved[2], units);
        const Stretches ofAfter(ofOutput, units);
        const Stretches ofGiven(ofGates, units);
        const Stretches ofHeard(ofProducts, units);
        const auto* const rowAt = saved[3].const_data_ptr<Count>();
        at::Tensor carried = states.new_empty({ways, 0, units});
        Count first = rows;
        for (const Count size : sizes | std::views::reverse) {
            first -= size;
            carried = at::constant_pad_nd(carried, {0, 0, 0, size - carried.size(1)});
            const Stretches ofState(carried, units);
            for (Count at = 0; at < ways * size; ++at) {
                const Count way = at / size;
                const Count place = way * rows + first + at % size;
                const Count row = rowAt[place];
                const auto reset = kept(place, Reset);
                const auto update = kept(place, Update);
                const auto news = kept(place, News);
                auto own = ofState(at);
                auto ofNews = ofGiven(row, 3 * way + News);
                own += ofAfter(row, way);
                ofNews = own * (1 - update) * (1 - news.square());
                ofHeard(place, News) = ofNews * reset;
                ofGiven(row, 3 * way + Reset) = ofHeard(place, Reset) =
                    ofNews * kept(place, Recalled) * reset * (1 - reset);
                ofGiven(row, 3 * way + Update) = ofHeard(place, Update) =
                    own * (before(place) - news) * update * (1 - update);
                own *= update;
            }
            carried.baddbmm_(ofProducts.narrow(1, first, size), weight);
        }
        return {ofGates, ofProducts.mT().bmm(states), ofProducts.sum(1, true), {}, {}};
    }
};

} // namespace

Packing::Packing(std::span<const Count> lengths) {
    std::vector<Count> starts(lengths.size());
    std::exclusive_scan(lengths.begin(), lengths.end(), starts.begin(), Count{0});
    std::vector<std::size_t> longestFirst(lengths.size());
    std::iota(longestFirst.begin(), longestFirst.end(), 0);
    std::ranges::stable_sort(longestFirst, std::greater(),
                             [&](std::size_t i) { return lengths[i]; });
    std::vector<Count> rows;
    for (Count step = 0; step < lengths[longestFirst.front()]; ++step) {
        Count& size = sizes.emplace_back();
        for (const std::size_t i : longestFirst) {
            if (step < lengths[i]) {
                rows.insert(rows.end(), {starts[i] + step, starts[i] + lengths[i] - 1 - step});
                ++size;
            }
        }
    }
    order = at::tensor(at::ArrayRef(rows)).view({-1, 2}).t().contiguous();
}

at::Tensor gru(Parameters& parameters, const std::string& name, const at::Tensor& input,
               const Packing& packing, Count units, Count directions) {
    const double bound = 1 / std::sqrt(static_cast<double>(units));
    const Count gates = directions * 3 * units;
    const at::Tensor inputWeight =
        parameters.get(name + ".input.weight", gates, input.size(1), bound);
    const at::Tensor inputBias = parameters.get(name + ".input.bias", 1, gates, bound);
    const at::Tensor weight = parameters.get(name + ".hidden.weight", gates, units, bound);
    const at::Tensor bias = parameters.get(name + ".hidden.bias", 1, gates, bound);

    return Recurrence::apply(at::linear(input, inputWeight, inputBias.squeeze(0)),
                             weight.view({directions, -1, units}), bias.view({directions, 1, -1}),
                             packing.order, packing.sizes);
}

} // namespace cebag::networks
