#include "plugins/models/common.h"

#include "core/domain/bytes.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace cebag::models {

namespace {

constexpr int layerLimit = 1024;

LayerSpec ropeOf(const Config& text) {
    // Where a file has both spellings, transformers takes the older one.
    const Config rope = text.section(text.has("rope_scaling") ? "rope_scaling" : "rope_parameters");
    const std::string typeKey = rope.has("rope_type") ? "rope_type" : "type";
    const std::string type = rope.text(typeKey, "default");
    if (type != "default" && type != "linear") {
        throw rope.unsupported(typeKey);
    }
    return {rope.positive("rope_theta", text.positive("rope_theta", 10'000)),
            type == "linear" ? rope.positive("factor", 1) : 1};
}

} // namespace

Activation activationOf(const Config& config, const std::string& key, const std::string& fallback) {
    static const std::map<std::string, Activation> known{
        {"silu", Activation::Silu},
        {"gelu", Activation::Gelu},
        {"gelu_pytorch_tanh", Activation::GeluTanh},
        {"quick_gelu", Activation::QuickGelu}};
    const auto found = known.find(config.text(key, fallback));
    if (found == known.end()) {
        throw config.unsupported(key);
    }
    return found->second;
}

TextSpec llamaSpec(const Config& text) {
    TextSpec spec;
    spec.vocabulary = text.count("vocab_size", 32'000);
    spec.context = text.count("max_position_embeddings", 2048);
    spec.width = text.count("hidden_size", 4096);
    spec.feedForward = text.count("intermediate_size", 11'008);
    spec.heads = text.count("num_attention_heads", 32);
    spec.keyValueHeads = text.count("num_key_value_heads", spec.heads);
    spec.headSize = text.count("head_dim", spec.width / spec.heads);
    spec.layers.assign(static_cast<std::size_t>(text.count("num_hidden_layers", 32, layerLimit)),
                       ropeOf(text));
    spec.activation = activationOf(text, "hidden_act", "silu");
    spec.normEpsilon = text.positive("rms_norm_eps", 1e-6);
    return spec;
}

VisionSpec visionSpec(const Config& vision, VisionSpec defaults) {
    VisionSpec spec = std::move(defaults);
    spec.imageSize = vision.count("image_size", spec.imageSize, 4096);
    spec.patchSize = vision.count("patch_size", spec.patchSize);
    spec.width = vision.count("hidden_size", spec.width);
    spec.feedForward = vision.count("intermediate_size", spec.feedForward);
    spec.heads = vision.count("num_attention_heads", spec.heads);
    spec.layers = vision.count("num_hidden_layers", spec.layers, layerLimit);
    spec.normEpsilon = vision.positive("layer_norm_eps", spec.normEpsilon);
    if (vision.has("hidden_act")) {
        spec.activation = activationOf(vision, "hidden_act", "");
    }
    return spec;
}

Config imageProcessorOf(const std::filesystem::path& folder) {
    const Config processor = Config::readIfPresent(folder / "processor_config.json");
    return processor.has("image_processor") ? processor.section("image_processor")
                                            : Config::read(folder / "preprocessor_config.json");
}

Filter filterOf(const Config& processor, Filter fallback) {
    if (!processor.has("resample")) {
        return fallback;
    }
    // Pillow's numbers.
    static const std::map<double, Filter> known{
        {1, Filter::Lanczos}, {2, Filter::Bilinear}, {3, Filter::Bicubic}};
    const auto found = known.find(processor.number("resample", 0));
    if (found == known.end()) {
        throw processor.unsupported("resample");
    }
    return found->second;
}

void readNormalisation(const Config& processor, VisionSpec& spec) {
    for (const char* key : {"do_resize", "do_rescale", "do_normalize"}) {
        if (!processor.flag(key, true)) {
            throw processor.unsupported(key);
        }
    }
    if (std::abs(processor.number("rescale_factor", 1.0 / 255) * 255 - 1) > 1e-6) {
        throw processor.unsupported("rescale_factor");
    }
    const auto read = [&](const std::string& key, std::array<float, 3>& channels) {
        const std::vector<double> values = processor.numbers(key);
        if (values.size() == channels.size()) {
            std::ranges::copy(values, channels.begin());
        } else if (values.size() == 1) {
            channels.fill(static_cast<float>(values.front()));
        } else if (!values.empty()) {
            throw processor.unsupported(key);
        }
    };
    read("image_mean", spec.mean);
    read("image_std", spec.deviation);
    if (std::ranges::min(spec.deviation) <= 0) {
        throw processor.unsupported("image_std");
    }
}

std::string chatTemplateOf(const std::filesystem::path& folder) {
    if (const auto file = folder / "chat_template.jinja"; std::filesystem::exists(file)) {
        return readFile(file, 1'000'000);
    }
    const Config own = Config::readIfPresent(folder / "chat_template.json");
    return (own.has("chat_template") ? own
                                     : Config::readIfPresent(folder / "tokenizer_config.json"))
        .text("chat_template", "");
}

Ids stopIdsOf(const std::filesystem::path& folder) {
    const Config generation = Config::readIfPresent(folder / "generation_config.json");
    return (generation.has("eos_token_id") ? generation : Config::read(folder / "config.json"))
        .integers("eos_token_id");
}

} // namespace cebag::models
