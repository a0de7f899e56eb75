#include "plugins/models/common.h"
#include "plugins/models/families.h"

#include <algorithm>
#include <format>

namespace cebag::models {

namespace fs = std::filesystem;

namespace {

/// LLaVA-Med as its authors saved it: one flat configuration, which only names its tower.
constexpr const char* originalArchitecture = "LlavaMistralForCausalLM";
constexpr int clipHeadSize = 64;

bool isOriginal(const Config& config) {
    return std::ranges::count(config.texts("architectures"), originalArchitecture) > 0;
}

std::string textTypeOf(const Config& config) {
    return isOriginal(config) ? "mistral"
                              : config.section("text_config").text("model_type", "llama");
}

VisionSpec clip(int imageSize, int patchSize, int width, int layers) {
    return {.prefix = "vision_tower.vision_model.",
            .imageSize = imageSize,
            .patchSize = patchSize,
            .width = width,
            .feedForward = 4 * width,
            .heads = std::max(1, width / clipHeadSize),
            .layers = layers,
            .activation = Activation::QuickGelu,
            .normEpsilon = 1e-5,
            .patchBias = false,
            .classToken = true,
            .firstNorm = "pre_layrnorm",
            .mean = {0.48145466F, 0.4578275F, 0.40821073F},
            .deviation = {0.26862954F, 0.26130258F, 0.27577711F}};
}

/// With all of its layers.
VisionSpec towerOf(const Config& config) {
    if (!isOriginal(config)) {
        const Config vision = config.section("vision_config");
        requireSetting(vision, "model_type", "clip_vision_model");
        requireSetting(config, "vision_feature_select_strategy", "default");
        return config.has("vision_config") ? visionSpec(vision, clip(224, 32, 768, 12))
                                           : clip(336, 14, 1024, 24);
    }
    if (config.text("mm_vision_tower", "").find("clip-vit-large-patch14-336") ==
        std::string::npos) {
        throw config.unsupported("mm_vision_tower");
    }
    if (config.flag("mm_use_im_start_end", false)) {
        throw config.unsupported("mm_use_im_start_end");
    }
    requireSetting(config, "mm_projector_type", "mlp2x_gelu");
    requireSetting(config, "mm_vision_select_feature", "patch");
    requireSetting(config, "image_aspect_ratio", "pad");
    return clip(336, 14, config.count("mm_hidden_size", 1024), 24);
}

/// Stops the tower at the layer whose output the projector takes.
void cutTower(const Config& config, VisionSpec& vision, std::vector<std::string>& unused) {
    const char* key = isOriginal(config) ? "mm_vision_select_layer" : "vision_feature_layer";
    const std::vector<int> chosen = config.has(key) ? config.integers(key) : std::vector{-2};
    if (chosen.size() != 1 || chosen[0] > vision.layers || chosen[0] < -vision.layers - 1) {
        throw config.unsupported(key);
    }
    const int kept = chosen[0] < 0 ? vision.layers + 1 + chosen[0] : chosen[0];
    for (; vision.layers > kept; --vision.layers) {
        unused.push_back(std::format("{}encoder.layers.{}.", vision.prefix, vision.layers - 1));
    }
}

TurnFormat mistralTurns() {
    return {.name = "Mistral, as LLaVA-Med",
            .start = "<s>",
            .takesSystem = false,
            .beforeUserText = "[INST] ",
            .afterUser = " [/INST]",
            .beforeAnswer = " ",
            .endOfAnswer = "</s>"};
}

TurnFormat vicunaTurns() {
    return {.name = "Vicuna, as LLaVA 1.5",
            .start = "<s>",
            .afterSystem = " ",
            .beforeUserText = "USER: ",
            .afterUser = " ASSISTANT:",
            .beforeAnswer = " ",
            .endOfAnswer = "</s>"};
}

TurnFormat huatuoTurns() {
    return {.name = "HuatuoGPT-Vision",
            .takesSystem = false,
            .beforeUserText = "<|user|>\n",
            .afterUser = "\n<|assistant|>\n",
            .endOfAnswer = "<|endoftext|>"};
}

/// Converted checkpoints often carry the template of their language model or of LLaVA 1.5, so the
/// language model decides for the two on which the medical models are built.
TurnFormat turnsOf(const fs::path& folder, const std::string& textType) {
    if (textType != "llama") {
        return textType == "mistral" ? mistralTurns() : huatuoTurns();
    }
    const std::string chatTemplate = chatTemplateOf(folder);
    if (!chatTemplate.empty() && chatTemplate.find("ASSISTANT:") == std::string::npos) {
        throw Error(std::format("The model in {} is a LLaVA on Llama with a chat template other "
                                "than LLaVA 1.5's.",
                                folder.string()),
                    "Choose one whose turns are 'USER:' and 'ASSISTANT:'.");
    }
    return vicunaTurns();
}

class Llava : public ModelFamily {
public:
    std::string name() const override { return "LLaVA"; }

    std::vector<std::string> architectures() const override {
        return {"LlavaForConditionalGeneration", originalArchitecture};
    }

    std::string caveat() const override { return {}; }

    ModelSpec networkOf(const fs::path& folder) const override {
        const Config config = Config::read(folder / "config.json");
        const bool original = isOriginal(config);
        const Config text = original ? config : config.section("text_config");
        ModelSpec spec{.text = llamaSpec(text, textTypeOf(config)),
                       .unusedTensors = {"post_layernorm", "position_ids", "rotary_emb.inv_freq"},
                       .renames = towerRenames(),
                       .batchBytes = largeModelsBatch};
        spec.text.prefix = original ? "model." : "language_model.model.";
        spec.text.head = "language_model.lm_head.weight";
        spec.text.tied =
            config.flag("tie_word_embeddings", false) || text.flag("tie_word_embeddings", false);

        VisionSpec vision = towerOf(config);
        cutTower(config, vision, spec.unusedTensors);
        readNormalisation(imageProcessorOf(folder), vision);
        const auto project = [&](const std::string& name, Activation activation) {
            return projector::Project{
                name + ".weight",
                config.flag("multimodal_projector_bias", true) ? name + ".bias" : "", false,
                activation};
        };
        vision.projector = {
            project(original ? "model.mm_projector.0" : "multi_modal_projector.linear_1",
                    activationOf(config, "projector_hidden_act", "gelu")),
            project(original ? "model.mm_projector.2" : "multi_modal_projector.linear_2",
                    Activation::None)};
        spec.vision = std::move(vision);
        return spec;
    }

    /// The hub's processor would crop to a square, but the models were trained on padded images.
    ImageRecipe recipeOf(const fs::path& folder) const override {
        const Config processor = imageProcessorOf(folder);
        VisionSpec vision = towerOf(Config::read(folder / "config.json"));
        readNormalisation(processor, vision);
        std::array<std::uint8_t, 3> colour{};
        std::ranges::transform(vision.mean, colour.begin(), [](float mean) {
            return static_cast<std::uint8_t>(std::clamp(mean * 255.0, 0.0, 255.0));
        });
        return {.filter = filterOf(processor, Filter::Bicubic),
                .side = vision.imageSize,
                .padding = colour};
    }

    TurnFormat turnFormatOf(const fs::path& folder) const override {
        const Config config = Config::read(folder / "config.json");
        const std::string textType = textTypeOf(config);
        TurnFormat turn = turnsOf(folder, textType);
        turn.beforeUserImage = turn.beforeUserText;
        turn.imageAlwaysFirst = true;
        turn.stopIds = stopIdsOf(folder);
        turn.viewToken = "<image>";
        if (textType == "qwen2") {
            // LLaVA 1.5's stop id may be left over, and in this vocabulary it is '#'.
            std::erase(turn.stopIds, 2);
        }
        if (isOriginal(config)) {
            // It has no token for an image, and its code tokenises the text on each side alone.
            turn.viewToken = "<unk>";
            turn.addedSpace = AddedSpace::Always;
        }
        turn.image = [markup = turn.viewToken + '\n'](TileGrid) { return markup; };
        return turn;
    }
};

} // namespace

std::shared_ptr<const ModelFamily> llava() {
    return std::make_shared<Llava>();
}

} // namespace cebag::models
