#include "plugins/models/common.h"

#include "core/domain/bytes.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace cebag::models {

namespace {

constexpr int layerLimit = 1024;

/// Mistral's slides where its key is absent, and not where it is null.
int windowOf(const Config& text, const std::string& type) {
    if (type == "qwen2" && text.flag("use_sliding_window", false)) {
        throw text.unsupported("use_sliding_window");
    }
    return type == "mistral" && !text.isNull("sliding_window") ? text.count("sliding_window", 4096)
                                                               : 0;
}

TextSpec defaultsOf(const Config& text, const std::string& type) {
    if (type == "mistral") {
        return {.vocabulary = 32'000,
                .context = 131'072,
                .width = 4096,
                .feedForward = 14'336,
                .heads = 32,
                .keyValueHeads = 8};
    }
    if (type == "qwen2") {
        return {.vocabulary = 151'936,
                .context = 32'768,
                .width = 4096,
                .feedForward = 22'016,
                .heads = 32,
                .keyValueHeads = 32,
                .queryKeyValueBias = true};
    }
    if (type != "llama") {
        throw text.unsupported("model_type");
    }
    return {
        .vocabulary = 32'000, .context = 2048, .width = 4096, .feedForward = 11'008, .heads = 32};
}

} // namespace

void requireSetting(const Config& config, const char* key, const std::string& value) {
    if (config.text(key, value) != value) {
        throw config.unsupported(key);
    }
}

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

LayerSpec ropeOf(const Config& rope, double theta) {
    const std::string typeKey = rope.has("rope_type") ? "rope_type" : "type";
    const std::string type = rope.text(typeKey, "default");
    if (type != "default" && type != "linear") {
        throw rope.unsupported(typeKey);
    }
    return {rope.positive("rope_theta", theta), type == "linear" ? rope.positive("factor", 1) : 1};
}

TextSpec textSpec(const Config& text, TextSpec defaults, int layers) {
    for (const char* key : {"attention_bias", "mlp_bias"}) {
        if (!defaults.queryKeyValueBias && text.flag(key, false)) {
            throw text.unsupported(key);
        }
    }
    TextSpec spec = std::move(defaults);
    spec.vocabulary = text.count("vocab_size", spec.vocabulary);
    spec.context = text.count("max_position_embeddings", spec.context);
    spec.width = text.count("hidden_size", spec.width);
    spec.feedForward = text.count("intermediate_size", spec.feedForward);
    spec.heads = text.count("num_attention_heads", spec.heads);
    const bool ungrouped = spec.keyValueHeads == 0 || text.isNull("num_key_value_heads");
    spec.keyValueHeads =
        text.count("num_key_value_heads", ungrouped ? spec.heads : spec.keyValueHeads);
    spec.headSize =
        text.count("head_dim", spec.headSize > 0 ? spec.headSize : spec.width / spec.heads);
    spec.layers.resize(
        static_cast<std::size_t>(text.count("num_hidden_layers", layers, layerLimit)));
    spec.normEpsilon = text.positive("rms_norm_eps", spec.normEpsilon);
    return spec;
}

TextSpec llamaSpec(const Config& text, const std::string& type) {
    TextSpec spec = textSpec(text, defaultsOf(text, type), 32);
    // Where a file has both spellings, transformers takes the older one.
    LayerSpec layer =
        ropeOf(text.section(text.has("rope_scaling") ? "rope_scaling" : "rope_parameters"),
               text.positive("rope_theta", 10'000));
    layer.window = windowOf(text, type);
    std::ranges::fill(spec.layers, layer);
    spec.activation = activationOf(text, "hidden_act", "silu");
    return spec;
}

std::vector<Rename> towerRenames() {
    return {{"model.language_model.", "language_model.model."},
            {"lm_head.", "language_model.lm_head."},
            {"model.multi_modal_projector.", "multi_modal_projector."},
            {"model.vision_tower.", "vision_tower."},
            // The original LLaVA wraps its tower twice, and transformers 5 not at all.
            {"vision_tower.vision_tower.", "vision_tower."},
            {"vision_tower.vision_model.", "vision_tower."},
            {"vision_tower.", "vision_tower.vision_model."}};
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

Config imageProcessorOf(const std::filesystem::path& folder, bool required) {
    const Config processor = Config::readIfPresent(folder / "processor_config.json");
    if (processor.has("image_processor")) {
        return processor.section("image_processor");
    }
    const std::filesystem::path file = folder / "preprocessor_config.json";
    return required ? Config::read(file) : Config::readIfPresent(file);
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
