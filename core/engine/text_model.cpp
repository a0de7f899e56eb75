#include "core/engine/text_model.h"

#include <ATen/ops/arange.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/ones.h>
#include <ATen/ops/pow.h>
#include <ATen/ops/scalar_tensor.h>
#include <ATen/ops/scaled_dot_product_attention.h>
#include <ATen/ops/tensor.h>
#include <ATen/ops/zeros.h>

#include <algorithm>
#include <format>
#include <limits>

namespace cebag::engine {

/// What the positions of one forward pass mean for all layers of one kind.
struct TextModel::Geometry {
    at::Tensor cosines;                           ///< [rows, 1, head size].
    at::Tensor sines;                             ///< The same, negated in the first half.
    std::vector<std::optional<at::Tensor>> masks; ///< For each step, to add to its scores.
};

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

/// Which positions each of the step's tokens may see; none if it sees them all.
std::optional<at::Tensor> visibility(const Step& step, int window, bool twoWayImages) {
    const std::int64_t past = step.history->length();
    const std::int64_t total = past + std::ssize(step.ids);
    if (step.ids.size() == 1 && (window == 0 || total <= window)) {
        return std::nullopt;
    }
    const at::Tensor visible = at::ones({total - past, total}, at::kBool).tril_(past);
    if (twoWayImages) {
        for (const Step::View& view : step.views) {
            const std::int64_t count = view.features.size(0);
            visible.narrow(0, view.first, count).narrow(1, past + view.first, count).fill_(true);
        }
    }
    return window == 0 ? visible : visible.triu_(past - window + 1);
}

void addBranch(const at::Tensor& stream, const Linear& linear, const std::optional<RmsNorm>& norm,
               const at::Tensor& input) {
    if (norm) {
        stream.add_((*norm)(linear(input)));
    } else {
        linear.addTo(stream, input);
    }
}

} // namespace

TextModel::TextModel(const TextSpec& spec, const LayerReader& model)
    : spec_(spec),
      placement_(model.placement()),
      embeddings_(readEmbeddings(spec, model)),
      head_(readHead(spec, model, embeddings_), placement_),
      finalNorm_(model.rmsNorm(spec.prefix + "norm.weight", spec.width, spec.normEpsilon,
                               spec.normOffset)) {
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
    const LayerReader mlp = layer.under("mlp.");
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
        mlp.linear({{"gate_proj", spec_.feedForward}, {"up_proj", spec_.feedForward}}, width,
                   false),
        mlp.linear({{"down_proj", width}}, spec_.feedForward, false),
        normIf(spec_.outputNorms, "post_feedforward_layernorm", width)};
}

KeyValues TextModel::allocate(std::int64_t capacity) const {
    return {at::empty({std::ssize(blocks_), 2, spec_.keyValueHeads, capacity, spec_.headSize},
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

TextModel::Geometry TextModel::geometry(const LayerSpec& kind, std::span<const Step> steps) const {
    Geometry result;
    std::vector<at::Tensor> positions;
    for (const Step& step : steps) {
        const std::int64_t past = step.history->length();
        positions.push_back(at::arange(past, past + std::ssize(step.ids), at::kFloat));
        std::optional<at::Tensor> mask = visibility(step, kind.window, spec_.twoWayImages);
        if (mask) {
            mask = at::zeros(mask->sizes(), placement_.type)
                       .masked_fill_(mask->logical_not(), -std::numeric_limits<float>::infinity())
                       .to(placement_.device);
        }
        result.masks.push_back(std::move(mask));
    }
    const at::Tensor frequencies =
        at::pow(kind.ropeTheta, at::arange(0, spec_.headSize, 2, at::kFloat).div_(spec_.headSize))
            .reciprocal_()
            .div_(kind.ropeScale);
    const at::Tensor angles =
        at::cat(positions).outer(frequencies).unsqueeze(1).to(placement_.device);
    const at::Tensor sines = angles.sin();
    result.cosines = angles.cos().repeat({1, 1, 2});
    result.sines = at::cat({sines.neg(), sines}, 2);
    return result;
}

at::Tensor TextModel::attend(std::int64_t layer, const at::Tensor& input, const Geometry& geometry,
                             std::span<const Step> steps) const {
    const Block& block = blocks_[static_cast<std::size_t>(layer)];
    const std::int64_t queryHeads = spec_.heads;
    const std::int64_t keyHeads = spec_.keyValueHeads;

    // [rows, query heads then key heads then value heads, head size]
    at::Tensor heads = block.queryKeyValue(input).view({input.size(0), -1, spec_.headSize});
    if (block.queryNorm && block.keyNorm) {
        const at::Tensor queries = heads.narrow(1, 0, queryHeads);
        const at::Tensor keys = heads.narrow(1, queryHeads, keyHeads);
        queries.copy_((*block.queryNorm)(queries));
        keys.copy_((*block.keyNorm)(keys));
    }
    const at::Tensor turned = heads.narrow(1, 0, queryHeads + keyHeads);
    const at::Tensor swapped = turned.roll(spec_.headSize / 2, 2);
    turned.mul_(geometry.cosines).addcmul_(swapped, geometry.sines);
    heads = heads.to(placement_.type).transpose(0, 1);

    std::vector<at::Tensor> outputs;
    std::int64_t first = 0;
    for (const Step& step : steps) {
        const std::int64_t count = std::ssize(step.ids);
        const at::Tensor own = heads.narrow(1, first, count);
        const History& history = *step.history;
        at::Tensor seen = history.tail.storage[layer].narrow(2, 0, history.tail.length + count);
        seen.narrow(2, history.tail.length, count)
            .copy_(own.narrow(0, queryHeads, 2 * keyHeads).unflatten(0, {2, keyHeads}));
        if (history.prefix) {
            seen = at::cat({history.prefix->storage[layer], seen}, 2);
        }
        outputs.push_back(at::scaled_dot_product_attention(
                              own.narrow(0, 0, queryHeads).unsqueeze(0), seen.narrow(0, 0, 1),
                              seen.narrow(0, 1, 1), geometry.masks[outputs.size()], 0, false,
                              spec_.attentionScale, /*enable_gqa=*/true)[0]
                              .transpose(0, 1));
        first += count;
    }
    return (outputs.size() == 1 ? outputs.front() : at::cat(outputs)).flatten(1);
}

at::Tensor TextModel::forward(std::span<const Step> steps, const std::stop_token& stop) const {
    std::vector<Geometry> geometries;
    geometries.reserve(kinds_.size());
    for (const LayerSpec& kind : kinds_) {
        geometries.push_back(geometry(kind, steps));
    }

    const at::Tensor stream = embed(steps);
    std::int64_t layer = 0;
    for (const Block& block : blocks_) {
        throwIfStopped(stop);
        addBranch(stream, block.attentionOut, block.attentionOutNorm,
                  attend(layer++, block.attentionNorm(stream), geometries[block.kind], steps));
        const std::vector<at::Tensor> gateUp =
            block.gateUp(block.feedForwardNorm(stream)).chunk(2, 1);
        addBranch(stream, block.down, block.feedForwardOutNorm,
                  activate(gateUp[0], spec_.activation).mul_(gateUp[1]));
    }

    std::vector<at::Tensor> wanted;
    std::int64_t end = 0;
    for (const Step& step : steps) {
        step.history->tail.length += std::ssize(step.ids);
        end += std::ssize(step.ids);
        wanted.push_back(stream.slice(0, end - step.outputs, end));
    }
    return at::cat(wanted);
}

} // namespace cebag::engine
