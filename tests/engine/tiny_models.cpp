#include "tests/engine/tiny_models.h"

#include "core/extension/registry.h"
#include "plugins/models/families.h"
#include "tests/support/support.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <limits>

namespace cebag::test {

namespace {

std::vector<Token> tokensOf(const nlohmann::json& list) {
    std::vector<Token> tokens;
    for (const nlohmann::json& token : list) {
        tokens.push_back({token.at("id"), token.at("logp"), token.at("entropy")});
    }
    return tokens;
}

TextSpec commonText() {
    return {.prefix = "language_model.model.",
            .head = "language_model.lm_head.weight",
            .vocabulary = 96,
            .context = 1024,
            .width = 48,
            .feedForward = 80,
            .heads = 4,
            .keyValueHeads = 2,
            .headSize = 12,
            .normEpsilon = 1e-2};
}

VisionSpec commonVision() {
    return {.prefix = "vision_tower.",
            .width = 32,
            .feedForward = 56,
            .heads = 2,
            .layers = 2,
            .normEpsilon = 1e-2,
            .mean = {0.4F, 0.5F, 0.6F},
            .deviation = {0.3F, 0.25F, 0.35F}};
}

ModelSpec gemma3() {
    const LayerSpec local{.ropeTheta = 100, .window = 12};
    TextSpec text = commonText();
    text.tied = true;
    text.headSize = 16;
    text.layers = {local, {.ropeTheta = 1000, .ropeScale = 8}, local};
    text.activation = Activation::GeluTanh;
    text.normOffset = 1;
    text.embeddingScale = std::sqrt(text.width);
    text.attentionScale = 1 / std::sqrt(24);
    text.queryKeyNorms = true;
    text.outputNorms = true;
    text.twoWayImages = true;

    VisionSpec vision = commonVision();
    vision.imageSize = 24;
    vision.patchSize = 3;
    vision.finalNorm = "post_layernorm";
    vision.projector = {
        projector::Average{2},
        projector::RmsNorm{"multi_modal_projector.mm_soft_emb_norm.weight", vision.normEpsilon, 1},
        projector::Project{.weight = "multi_modal_projector.mm_input_projection_weight",
                           .transposed = true}};
    return {text, vision};
}

ModelSpec llava() {
    TextSpec text = commonText();
    text.layers.assign(3, {.window = 400});

    VisionSpec vision = commonVision();
    vision.imageSize = 48;
    vision.patchSize = 2;
    vision.activation = Activation::QuickGelu;
    vision.patchBias = false;
    vision.classToken = true;
    vision.firstNorm = "pre_layrnorm";
    vision.projector = {projector::Project{.weight = "multi_modal_projector.linear_1.weight",
                                           .bias = "multi_modal_projector.linear_1.bias",
                                           .activation = Activation::Gelu},
                        projector::Project{.weight = "multi_modal_projector.linear_2.weight",
                                           .bias = "multi_modal_projector.linear_2.bias"}};
    return {text, vision, {"vision_tower.encoder.layers.2.", "vision_tower.post_layernorm."}};
}

} // namespace

std::filesystem::path tinyFolder(const std::string& name) {
    return reference("engine/" + name);
}

std::vector<TinyCase> tinyCases(const std::string& name) {
    std::vector<TinyCase> cases;
    for (const nlohmann::json& each : referenceJson("engine/" + name + "/cases.json")) {
        Prompt prompt{each.at("ids").get<Ids>()};
        for (const nlohmann::json& view : each.at("views")) {
            prompt.views.push_back(
                {view.at("position"),
                 std::make_shared<Bitmap>(view.at("side"), view.at("side"), view.at("channels"),
                                          view.at("pixels").get<std::vector<std::uint8_t>>())});
        }
        cases.push_back({prompt, tokensOf(each.at("greedy")), tokensOf(each.at("given")),
                         tokensOf(each.at("given_in_bfloat16"))});
    }
    return cases;
}

ModelSpec tinySpec(const std::string& name) {
    if (name == "gemma3") {
        return gemma3();
    }
    return name == "llava" ? llava() : specIn(tinyFolder(name));
}

ModelSpec specIn(const std::filesystem::path& folder) {
    return Registry{{models::smolVlm()}}.familyOf(folder).describe(folder).network;
}

std::unique_ptr<Decoder> load(const ModelSpec& spec, const std::filesystem::path& folder,
                              engine::Precision precision) {
    return engine::loadDecoder(spec, folder, {.precision = precision, .threads = 1}, {}, {});
}

std::unique_ptr<Decoder> loadTiny(const std::string& name, engine::Precision precision) {
    return load(tinySpec(name), tinyFolder(name), precision);
}

Pass runAlone(Decoder& decoder, const Sequence& sequence) {
    return decoder.run({&sequence, 1}, {}, {}).front().value();
}

Ids idsOf(std::span<const Token> tokens) {
    Ids ids(tokens.size());
    std::ranges::transform(tokens, ids.begin(), &Token::id);
    return ids;
}

double distance(std::span<const Token> left, std::span<const Token> right) {
    constexpr double apart = std::numeric_limits<double>::infinity();
    if (idsOf(left) != idsOf(right)) {
        return apart;
    }
    double largest = 0;
    for (std::size_t i = 0; i < left.size(); ++i) {
        for (const double gap :
             {left[i].logp - right[i].logp, left[i].entropy - right[i].entropy}) {
            largest = std::isnan(gap) ? apart : std::max(largest, std::abs(gap));
        }
    }
    return largest;
}

} // namespace cebag::test
