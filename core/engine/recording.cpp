#include "core/engine/recording.h"

#include "core/engine/reductions.h"

#include <ATen/ops/arange.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/constant_pad_nd.h>
#include <ATen/ops/stack.h>
#include <ATen/ops/tensor.h>

#include <cmath>
#include <cstring>
#include <limits>

namespace cebag::engine {

namespace {

HalfArray halvesOf(const at::Tensor& matrix) {
    const at::Tensor rounded = matrix.to(at::kCPU, at::kBFloat16).contiguous();
    HalfArray array{static_cast<std::size_t>(matrix.size(0)),
                    static_cast<std::size_t>(matrix.size(1)),
                    std::vector<std::uint16_t>(static_cast<std::size_t>(matrix.numel()))};
    std::memcpy(array.numbers.data(), rounded.const_data_ptr(), rounded.nbytes());
    return array;
}

Watch watchFor(Tap tap, const TextSpec& spec) {
    const std::size_t layers = spec.layers.size();
    if (tap == Tap::Roles || tap == Tap::Spectra || tap == Tap::Routing) {
        return {0, layers, tap == Tap::Routing};
    }
    const std::size_t end = tap == Tap::Shift ? layers : graphLayerOf(spec);
    return {end - 1, end};
}

} // namespace

Recording::Recording(const TextModel& text, const Sequence& sequence, std::size_t tokensPerView,
                     bool ofContrast)
    : text_(&text),
      sequence_(&sequence),
      tokensPerView_(static_cast<std::int64_t>(tokensPerView)),
      ofContrast_(ofContrast) {
    for (const Tap tap : ofContrast ? Taps{Tap::Shift} : sequence.tracing.taps) {
        watch_.add(watchFor(tap, text.spec()));
    }
}

void Recording::add(std::span<const LayerRecord> layers, std::int64_t first, std::int64_t count) {
    if (count == 0) {
        return;
    }
    // A view would keep the whole step in memory.
    const auto own = [&](const at::Tensor& rows) { return rows.narrow(0, first, count).clone(); };
    std::vector<LayerRecord>& step = steps_.emplace_back();
    for (const LayerRecord& layer : layers.subspan(watch_.first, watch_.end - watch_.first)) {
        const Routes& routes = layer.routes;
        step.push_back({own(layer.states), own(layer.queries),
                        watch_.routes
                            ? Routes{own(routes.chosen), own(routes.weights), own(routes.outputs)}
                            : Routes()});
    }
}

void Recording::dropLastStep() {
    steps_.pop_back();
}

at::Tensor Recording::joined(std::size_t layer, at::Tensor LayerRecord::* part) const {
    std::vector<at::Tensor> parts;
    parts.reserve(steps_.size());
    for (const std::vector<LayerRecord>& step : steps_) {
        parts.push_back(step[layer - watch_.first].*part);
    }
    return at::cat(parts);
}

Routes Recording::routesIn(std::size_t layer) const {
    Routes all;
    for (const auto part : {&Routes::chosen, &Routes::weights, &Routes::outputs}) {
        std::vector<at::Tensor> parts;
        parts.reserve(steps_.size());
        for (const std::vector<LayerRecord>& step : steps_) {
            parts.push_back(step[layer - watch_.first].routes.*part);
        }
        all.*part = at::cat(parts);
    }
    return all;
}

at::Tensor Recording::recalled(const History& history, std::size_t layer) const {
    const auto recall = [&](const KeyValues& part) {
        return text_->kernels().recall(text_->spec(), part, static_cast<std::int64_t>(layer));
    };
    std::vector<at::Tensor> parts;
    parts.reserve(history.prefix.size() + 1);
    for (const auto& part : history.prefix) {
        parts.push_back(recall(*part));
    }
    parts.push_back(recall(history.tail));
    return at::cat(parts, 2).to(at::kFloat);
}

at::Tensor Recording::attentionIn(const History& history, std::size_t layer) const {
    const TextSpec& spec = text_->spec();
    const at::Tensor queries = joined(layer, &LayerRecord::queries).transpose(0, 1);
    const std::int64_t tokens = queries.size(1);
    const at::Tensor scores = queries.reshape({spec.keyValueHeads, -1, spec.headSize})
                                  .bmm(recalled(history, layer)[0].mT())
                                  .view({spec.heads, tokens, -1})
                                  .mul_(spec.attentionScale.value_or(1 / std::sqrt(spec.headSize)));
    const at::Tensor positions = at::arange(history.length(), scores.options().dtype(at::kLong));
    const at::Tensor behind = positions.slice(0, -tokens).unsqueeze(1).sub(positions);
    const int window = spec.layers[layer].window;
    const at::Tensor hidden =
        behind.lt(0).logical_or_(behind.ge(window > 0 ? window : spec.context));
    return scores.masked_fill_(hidden, -std::numeric_limits<float>::infinity()).softmax(2);
}

at::Tensor Recording::positionsOf(Role role) const {
    std::vector<std::int64_t> positions;
    for (std::int64_t position = 0; const Role each : sequence_->tracing.roles) {
        if (each == role) {
            positions.push_back(position);
        }
        ++position;
    }
    return at::tensor(at::ArrayRef(positions)).to(steps_.front().front().states.device());
}

/// Several views lie on top of each other, and a passage is cut into equal stretches.
at::Tensor Recording::patchNumbers(std::int64_t evidence) const {
    constexpr auto cells = static_cast<std::int64_t>(patchSide);
    const auto side = static_cast<std::int64_t>(std::sqrt(static_cast<double>(tokensPerView_)));
    const bool grid = !sequence_->prompt.views.empty() && side * side == tokensPerView_;
    std::vector<std::int64_t> numbers(static_cast<std::size_t>(evidence));
    for (std::int64_t at = 0; std::int64_t& number : numbers) {
        number = grid ? at / side % side * cells / side * cells + at % side * cells / side
                      : at * cells * cells / evidence;
        ++at;
    }
    return at::tensor(at::ArrayRef(numbers));
}

void Recording::addGraph(Trace& trace, const History& history) const {
    constexpr auto patches = static_cast<std::int64_t>(patchCount);
    constexpr auto width = static_cast<std::int64_t>(nodeWidth);
    const std::size_t layer = graphLayerOf(text_->spec()) - 1;
    const at::Tensor attention = attentionIn(history, layer).mean(0);
    const at::Tensor whole = recalled(history, layer)[1].transpose(0, 1).flatten(1);
    const at::Tensor values =
        at::constant_pad_nd(whole, {0, roundedUp(whole.size(1), width) - whole.size(1)})
            .unflatten(1, {-1, width})
            .sum(1);
    const at::Tensor evidence = positionsOf(Role::Evidence);
    const at::Tensor words = positionsOf(Role::User).slice(0, -patches);
    const at::Tensor members =
        patchNumbers(evidence.size(0)).unsqueeze(1).eq(at::arange(patches)).to(values.options());
    trace[Tap::Nodes] = halvesOf(joined(layer, &LayerRecord::states));
    trace[Tap::Patches] =
        halvesOf(members.div(members.sum(0).clamp_min(1)).t().mm(values.index_select(0, evidence)));
    trace[Tap::Words] = halvesOf(values.index_select(0, words));
    trace[Tap::Edges] =
        halvesOf(at::cat({attention.index_select(1, evidence).mm(members),
                          attention.index_select(1, words), attention.slice(1, -attention.size(0))},
                         1));
}

Trace Recording::reduce(const History& history) const {
    const TextSpec& spec = text_->spec();
    const Taps& taps = sequence_->tracing.taps;
    std::map<Tap, std::vector<at::Tensor>> byLayer;
    for (std::size_t layer = 0; layer < spec.layers.size(); ++layer) {
        const bool attends = taps.contains(Tap::Roles) || taps.contains(Tap::Routing);
        const at::Tensor attention = attends ? attentionIn(history, layer) : at::Tensor();
        if (taps.contains(Tap::Roles)) {
            byLayer[Tap::Roles].push_back(roleRatiosOf(attention, sequence_->tracing.roles));
        }
        if (taps.contains(Tap::Spectra)) {
            byLayer[Tap::Spectra].push_back(spectrumOf(joined(layer, &LayerRecord::states)));
        }
        if (taps.contains(Tap::Routing)) {
            byLayer[Tap::Routing].push_back(routingOf(
                routesIn(layer), spec.experts, joined(layer, &LayerRecord::states), attention));
        }
    }
    Trace trace;
    for (const auto& [tap, parts] : byLayer) {
        trace[tap] = halvesOf(at::cat(parts, 1));
    }
    if (taps.lower_bound(Tap::Nodes) != taps.end()) {
        addGraph(trace, history);
    }
    return trace;
}

void Recording::finish(const History& history) {
    if (steps_.empty()) {
        return;
    }
    const std::size_t layer = text_->spec().layers.size() - 1;
    if (sequence_->tracing.taps.contains(Tap::Shift)) {
        last_ = text_->normed(joined(layer, &LayerRecord::states), at::kFloat);
    }
    if (!ofContrast_) {
        trace_ = reduce(history);
        if (last_.defined()) {
            earlier_ = attentionIn(history, layer).mean(0).slice(1, -last_.size(0)).tril(-1);
        }
    }
    steps_.clear();
}

Trace Recording::join(const Recording& main, const Recording* contrast) {
    Trace trace = main.trace_;
    if (main.last_.defined() && contrast != nullptr) {
        const at::Tensor shift = main.last_.sub(contrast->last_);
        trace[Tap::Shift] = halvesOf(at::cat({shift, shift.sub(main.earlier_.mm(shift))}, 1));
    }
    return trace;
}

} // namespace cebag::engine
