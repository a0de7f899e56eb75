#include "core/engine/text_model.h"

#include "core/domain/states.h"

#include <ATen/ops/arange.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/pow.h>
#include <ATen/ops/scalar_tensor.h>
#include <ATen/ops/tensor.h>

#include <algorithm>
#include <format>

namespace cebag::engine {

namespace {

/// A fine-tune may have trained the head and left its configuration saying that it is tied.
bool sharesEmbeddings(const TextSpec& spec, const LayerReader& model) {
    return spec.tied && !model.has(spec.head);
}

at::Tensor readEmbeddings(const TextSpec& spec, const LayerReader& model) {
    const std::string name = spec.prefix + "embed_tokens.weight";
    // Rows are widened as they are looked up, so a table is converted only if it must be.
    const bool converted = sharesEmbeddings(spec, model) || model.isAdapted(name);
    return model.tensor(name, {spec.vocabulary, spec.width},
                        converted ? std::optional(model.placement().type) : std::nullopt);
}

Weights readHead(const TextSpec& spec, const LayerReader& model, const at::Tensor& embeddings) {
    if (sharesEmbeddings(spec, model)) {
        return {.matrix = embeddings, .shared = true};
    }
    return {model.tensor(spec.head, {spec.vocabulary, spec.width}, model.placement().type)};
}

/// Appends those of the step's tokens.
void addSights(std::vector<Sight>& sights, const Step& step, int window, bool twoWayImages) {
    const std::int64_t past = step.history->length();
    for (std::int64_t index = 0; index < std::ssize(step.ids); ++index) {
        const std::int64_t end = past + index + 1;
        Sight& sight = sights.emplace_back(window > 0 && end > window ? end - window : 0, end);
        for (const Step::View& view : step.views) {
            if (twoWayImages && index >= view.first) {
                sight.to = std::max(sight.to, past + view.first + view.features.size(0));
            }
        }
    }
}

/// The numbers of the rows whose final states are wanted.
std::vector<std::int64_t> wantedRows(std::span<const Step> steps) {
    std::vector<std::int64_t> rows;
    std::int64_t end = 0;
    for (const Step& step : steps) {
        end += std::ssize(step.ids);
        for (std::int64_t row = end - step.outputs; row < end; ++row) {
            rows.push_back(row);
        }
    }
    return rows;
}

} // namespace

TextModel::TextModel(const TextSpec& spec, const LayerReader& model)
    : spec_(spec),
      placement_(model.placement()),
      kernels_(&kernelsFor(placement_)),
      embeddings_(readEmbeddings(spec, model)),
      head_(readHead(spec, model, embeddings_), placement_),
      finalNorm_(model.rmsNorm(spec.prefix + "norm.weight", spec.width, spec.normEpsilon,
                               spec.normOffset)),
      taps_(tappedLayers(spec.layers.size(), static_cast<std::size_t>(spec.width))) {
    if (spec.heads % spec.keyValueHeads != 0 || spec.headSize % 2 != 0) {
        throw Error(std::format("The model's configuration is inconsistent: {} heads of size {} "
                                "cannot share {} key heads.",
                                spec.heads, spec.headSize, spec.keyValueHeads),
                    "Check its config.json.");
    }
    // Models were trained with the scale rounded to the type of their weights.
    spec_.embeddingScale = at::scalar_tensor(spec.embeddingScale, placement_.type).item<double>();
    for (const LayerSpec& layer : spec.layers) {
        blocks_.push_back(readBlock(
            layer, model.under(std::format("{}layers.{}.", spec.prefix, blocks_.size()))));
    }
}

TextModel::Block TextModel::readBlock(const LayerSpec& layerSpec, const LayerReader& layer) {
    const auto kind =
        static_cast<std::size_t>(std::ranges::find(kinds_, layerSpec) - kinds_.begin());
    if (kind == kinds_.size()) {
        kinds_.push_back(layerSpec);
    }
    const auto norm = [&](const std::string& name, std::int64_t width) {
        return layer.rmsNorm(name + ".weight", width, spec_.normEpsilon, spec_.normOffset);
    };
    const auto normIf = [&](bool present, const std::string& name, std::int64_t width) {
        return present ? std::optional(norm(name, width)) : std::nullopt;
    };
    const std::int64_t width = spec_.width;
    const std::int64_t queries = std::int64_t{spec_.heads} * spec_.headSize;
    const std::int64_t keys = std::int64_t{spec_.keyValueHeads} * spec_.headSize;
    const LayerReader attention = layer.under("self_attn.");
    return {
        kind,
        norm("input_layernorm", width),
        attention.linear({{"q_proj", queries}, {"k_proj", keys}, {"v_proj", keys}}, width,
                         spec_.queryKeyValueBias),
        normIf(spec_.queryKeyNorms, "self_attn.q_norm", spec_.headSize),
        normIf(spec_.queryKeyNorms, "self_attn.k_norm", spec_.headSize),
        attention.linear({{"o_proj", width}}, queries, false),
        normIf(spec_.outputNorms, "post_attention_layernorm", width),
        norm(spec_.outputNorms ? "pre_feedforward_layernorm" : "post_attention_layernorm", width),
        readFeedForward(layer),
        normIf(spec_.outputNorms, "post_feedforward_layernorm", width)};
}

TextModel::FeedForward TextModel::readFeedForward(const LayerReader& layer) const {
    if (spec_.experts > 0) {
        return Experts(spec_, layer.under("block_sparse_moe."));
    }
    const LayerReader mlp = layer.under("mlp.");
    return Dense{mlp.linear({{"gate_proj", spec_.feedForward}, {"up_proj", spec_.feedForward}},
                            spec_.width, false),
                 mlp.linear({{"down_proj", spec_.width}}, spec_.feedForward, false)};
}

KeyValues TextModel::allocate(std::int64_t capacity) const {
    return {at::empty({std::ssize(blocks_), 2, spec_.keyValueHeads, roundedUp(capacity, panelWidth),
                       roundedUp(spec_.headSize, panelWidth)},
                      at::device(placement_.device).dtype(placement_.type))};
}

at::Tensor TextModel::embed(std::span<const Step> steps) const {
    Ids ids;
    for (const Step& step : steps) {
        ids.insert(ids.end(), step.ids.begin(), step.ids.end());
    }
    at::Tensor rows =
        embeddings_.index_select(0, at::tensor(at::ArrayRef(ids)).to(placement_.device))
            .to(at::kFloat)
            .mul_(spec_.embeddingScale);
    std::int64_t first = 0;
    for (const Step& step : steps) {
        for (const Step::View& view : step.views) {
            rows.narrow(0, first + view.first, view.features.size(0)).copy_(view.features);
        }
        first += std::ssize(step.ids);
    }
    return rows;
}

Geometry TextModel::geometry(const LayerSpec& kind, std::span<const Step> steps) const {
    Geometry result;
    std::vector<float> positions;
    for (const Step& step : steps) {
        addSights(result.sights, step, kind.window, spec_.twoWayImages);
        for (std::int64_t index = 0; index < std::ssize(step.ids); ++index) {
            positions.push_back(static_cast<float>(step.history->length() + index));
        }
    }
    const at::Tensor frequencies =
        at::pow(kind.ropeTheta, at::arange(0, spec_.headSize, 2, at::kFloat).div_(spec_.headSize))
            .reciprocal_()
            .div_(kind.ropeScale);
    const at::Tensor angles =
        at::tensor(at::ArrayRef(positions)).outer(frequencies).to(placement_.device);
    result.cosines = angles.cos();
    result.sines = angles.sin();
    return result;
}

void TextModel::addBranch(const at::Tensor& stream, const Linear& linear,
                          const std::optional<Norm>& norm, const at::Tensor& input) const {
    if (norm) {
        stream.add_(kernels_->normalise(linear(input), *norm, at::kFloat), spec_.branchScale);
    } else if (spec_.branchScale != 1) {
        stream.add_(linear(input), spec_.branchScale);
    } else {
        linear.addTo(stream, input);
    }
}

Routes TextModel::addFeedForward(const at::Tensor& stream, const Block& block) const {
    const at::Tensor input = kernels_->normalise(stream, block.feedForwardNorm, placement_.type);
    if (const auto* dense = std::get_if<Dense>(&block.feedForward)) {
        addBranch(stream, dense->down, block.feedForwardOutNorm,
                  kernels_->gate(dense->gateUp(input, placement_.type), spec_.activation));
        return {};
    }
    Routes routes = std::get<Experts>(block.feedForward)(input);
    stream.add_(routes.mixed(), spec_.branchScale);
    return routes;
}

TextModel::Output TextModel::forward(std::span<const Step> steps, const std::stop_token& stop,
                                     const Watch& watch) {
    std::vector<std::unique_ptr<Attention>> attentions;
    attentions.reserve(kinds_.size());
    for (const LayerSpec& kind : kinds_) {
        attentions.push_back(kernels_->attention(spec_, steps, geometry(kind, steps)));
    }
    const at::ScalarType type = placement_.type;
    at::Tensor stream = embed(steps);
    const at::Tensor wanted = at::tensor(at::ArrayRef(wantedRows(steps))).to(placement_.device);
    const at::Tensor tapped =
        at::empty({wanted.size(0), std::ssize(taps_), spec_.width}, stream.options());
    std::vector<LayerRecord> records(wanted.size(0) > 0 ? watch.end : 0);
    for (std::size_t layer = 0; const Block& block : blocks_) {
        throwIfStopped(stop);
        const at::Tensor heads =
            block.queryKeyValue(kernels_->normalise(stream, block.attentionNorm, type))
                .view({stream.size(0), -1, spec_.headSize});
        at::Tensor drawn = attentions[block.kind]->apply(
            static_cast<std::int64_t>(layer), heads, block.queryNorm ? &*block.queryNorm : nullptr,
            block.keyNorm ? &*block.keyNorm : nullptr);
        // Of the other rows, the last layer owes only keys and values.
        const bool last = &block == &blocks_.back();
        if (last) {
            stream = stream.index_select(0, wanted);
            drawn = drawn.index_select(0, wanted);
        }
        Routes routes;
        if (stream.size(0) > 0) {
            addBranch(stream, block.attentionOut, block.attentionOutNorm, drawn);
            routes = addFeedForward(stream, block);
        }
        const auto kept = [&](const at::Tensor& rows) {
            return last ? rows : rows.index_select(0, wanted);
        };
        if (layer >= watch.first && layer < records.size()) {
            records[layer] = {kept(stream), heads.narrow(1, 0, spec_.heads).index_select(0, wanted),
                              watch.routes ? Routes{kept(routes.chosen), kept(routes.weights),
                                                    kept(routes.outputs)}
                                           : Routes()};
        }
        if (const auto tap = std::ranges::find(taps_, static_cast<int>(++layer));
            tap != taps_.end()) {
            tapped.select(1, tap - taps_.begin()).copy_(kept(stream));
        }
    }
    for (const Step& step : steps) {
        step.history->tail.length += std::ssize(step.ids);
        positionsRun_ += step.ids.size();
    }
    return {stream, tapped, std::move(records)};
}

at::Tensor TextModel::normed(const at::Tensor& states, at::ScalarType type) const {
    return kernels_->normalise(states, finalNorm_, type);
}

at::Tensor TextModel::logits(const at::Tensor& states) const {
    const at::Tensor raw = head_(normed(states, placement_.type));
    return spec_.logitDivisor == 1 ? raw : raw.div_(spec_.logitDivisor);
}

} // namespace cebag::engine
