#include "plugins/models/common.h"
#include "plugins/models/families.h"

#include <cmath>
#include <format>
#include <regex>

namespace cebag::models {

namespace fs = std::filesystem;

namespace {

/// transformers 4 had flat keys, and 5 has a section for each kind of layer.
void readLayers(const Config& text, std::vector<LayerSpec>& layers) {
    const Config kinds = text.section("rope_parameters");
    const Config full = kinds.has("rope_type") ? kinds : kinds.section("full_attention");
    const double theta = full.positive("rope_theta", text.positive("rope_theta", 1'000'000));
    const LayerSpec global =
        ropeOf(text.has("rope_scaling") ? text.section("rope_scaling") : full, theta);
    LayerSpec local =
        ropeOf(kinds.section("sliding_attention"), text.positive("rope_local_base_freq", 10'000));
    local.window = text.count("sliding_window", 4096);

    const std::vector<std::string> types = text.texts("layer_types");
    const auto pattern = static_cast<std::size_t>(text.count("sliding_window_pattern", 6));
    if (!types.empty() && types.size() != layers.size()) {
        throw text.unsupported("layer_types");
    }
    for (std::size_t i = 0; i < layers.size(); ++i) {
        const bool whole = types.empty() ? (i + 1) % pattern == 0 : types[i] == "full_attention";
        if (!types.empty() && !whole && types[i] != "sliding_attention") {
            throw text.unsupported("layer_types");
        }
        layers[i] = whole ? global : local;
    }
}

TextSpec textOf(const Config& config) {
    const Config text = config.section("text_config");
    for (const char* key :
         {"attn_logit_softcapping", "final_logit_softcapping", "use_bidirectional_attention"}) {
        if (!text.isOff(key)) {
            throw text.unsupported(key);
        }
    }
    TextSpec spec =
        textSpec(text,
                 {.prefix = "language_model.model.",
                  .head = "language_model.lm_head.weight",
                  .tied = config.flag("tie_word_embeddings", true),
                  .vocabulary = 262'208,
                  .context = 131'072,
                  .width = 2304,
                  .feedForward = 9216,
                  .heads = 8,
                  .keyValueHeads = 4,
                  .headSize = 256,
                  .activation = activationOf(text, "hidden_activation", "gelu_pytorch_tanh"),
                  .normOffset = 1,
                  .attentionScale = 1 / std::sqrt(text.positive("query_pre_attn_scalar", 256)),
                  .queryKeyNorms = true,
                  .outputNorms = true,
                  .twoWayImages = true},
                 26);
    spec.embeddingScale = std::sqrt(spec.width);
    readLayers(text, spec.layers);
    return spec;
}

VisionSpec visionOf(const Config& config, const Config& processor) {
    VisionSpec spec =
        visionSpec(config.section("vision_config"), {.prefix = "vision_tower.vision_model.",
                                                     .imageSize = 224,
                                                     .patchSize = 16,
                                                     .width = 768,
                                                     .feedForward = 3072,
                                                     .heads = 12,
                                                     .layers = 12,
                                                     .finalNorm = "post_layernorm",
                                                     .mean = {0.5F, 0.5F, 0.5F},
                                                     .deviation = {0.5F, 0.5F, 0.5F}});
    readNormalisation(processor, spec);
    const int tokens = config.count("mm_tokens_per_image", 256);
    const auto across = static_cast<int>(std::sqrt(tokens));
    const int patches = spec.imageSize / spec.patchSize;
    if (across * across != tokens || patches < across || patches % across != 0) {
        throw config.unsupported("mm_tokens_per_image");
    }
    spec.projector = {
        projector::Average{patches / across},
        projector::RmsNorm{"multi_modal_projector.mm_soft_emb_norm.weight", spec.normEpsilon, 1},
        projector::Project{.weight = "multi_modal_projector.mm_input_projection_weight",
                           .transposed = true}};
    return spec;
}

/// Its files differ from MedGemma's only in the values of the weights, so a name is all there is.
bool isMedGemma15(const fs::path& folder) {
    static const std::regex name("medgemma[-_ ]?v?1[._-]5", std::regex::icase);
    const bool inCache = folder.parent_path().filename() == "snapshots";
    const fs::path own = (inCache ? folder.parent_path().parent_path() : folder).filename();
    return std::regex_search(
        own.string() + '/' + Config::read(folder / "config.json").text("_name_or_path", ""), name);
}

class Gemma3 : public ModelFamily {
public:
    std::string name() const override { return "Gemma 3"; }

    std::vector<std::string> architectures() const override {
        return {"Gemma3ForConditionalGeneration"};
    }

    std::string caveat() const override { return {}; }

    ModelSpec networkOf(const fs::path& folder) const override {
        const Config config = Config::read(folder / "config.json");
        return {textOf(config),
                visionOf(config, imageProcessorOf(folder)),
                {"vision_model.head.", "position_ids"},
                towerRenames(),
                largeModelsBatch};
    }

    ImageRecipe recipeOf(const fs::path& folder) const override {
        const Config processor = imageProcessorOf(folder);
        if (processor.flag("do_pan_and_scan", false)) {
            throw processor.unsupported("do_pan_and_scan");
        }
        return {.filter = filterOf(processor, Filter::Bilinear),
                .side = visionOf(Config::read(folder / "config.json"), processor).imageSize,
                .ct = CtWindows{{{{-1024, 1024}, {-135, 215}, {0, 80}}}, isMedGemma15(folder)}};
    }

    TurnFormat turnFormatOf(const fs::path& folder) const override {
        // A fine-tune is often saved with no template. Another template means other turns.
        const std::string chatTemplate = chatTemplateOf(folder);
        if (!chatTemplate.empty() && chatTemplate.find("<start_of_turn>") == std::string::npos) {
            throw Error(std::format("The model in {} has Gemma 3's architecture but another chat "
                                    "template.",
                                    folder.string()),
                        "Choose one that was tuned on Gemma's own turns.");
        }
        return {
            .name = "Gemma 3",
            .start = "<bos>",
            .opening = "<start_of_turn>user\n",
            .afterSystem = "\n\n",
            .afterUser = "<end_of_turn>\n<start_of_turn>model\n",
            .viewToken = "<image_soft_token>",
            .image =
                [](TileGrid) { return "\n\n<start_of_image><image_soft_token><end_of_image>\n\n"; },
            .endOfAnswer = "<end_of_turn>",
            .stopIds = stopIdsOf(folder),
            .startOfThought = "<unused94>",
            .endOfThought = "<unused95>",
            .trimsText = true,
            .addedSpace = AddedSpace::Never};
    }
};

} // namespace

std::shared_ptr<const ModelFamily> gemma3() {
    return std::make_shared<Gemma3>();
}

} // namespace cebag::models
