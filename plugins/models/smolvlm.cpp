#include "plugins/models/common.h"
#include "plugins/models/families.h"

#include <format>

namespace cebag::models {

namespace {

ModelSpec networkIn(const Config& config, const Config& processor) {
    const Config text = config.section("text_config");
    requireSetting(text, "model_type", "llama");
    ModelSpec spec{llamaSpec(text)};
    spec.text.prefix = "model.text_model.";
    spec.text.head = "lm_head.weight";
    spec.text.tied = config.flag("tie_word_embeddings", false);

    VisionSpec vision = visionSpec(
        config.section("vision_config"),
        {.prefix = "model.vision_model.",
         .imageSize = 224,
         .patchSize = 32,
         .width = 1152,
         .feedForward = 3072,
         .heads = 16,
         .layers = 12,
         .finalNorm = "post_layernorm",
         .mean = {0.5F, 0.5F, 0.5F},
         .deviation = {0.5F, 0.5F, 0.5F},
         .projector = {projector::Shuffle{config.count("scale_factor", 2, 64)},
                       projector::Project{"model.connector.modality_projection.proj.weight"}}});
    readNormalisation(processor, vision);
    spec.vision = std::move(vision);
    spec.batchBytes = 400'000'000;
    return spec;
}

std::string imageMarkup(TileGrid grid) {
    std::string markup;
    for (int row = 1; row <= grid.rows; ++row) {
        for (int column = 1; column <= grid.columns; ++column) {
            markup += std::format("<fake_token_around_image><row_{}_col_{}><image>", row, column);
        }
        markup += row < grid.rows ? "\n" : "\n\n";
    }
    return markup + "<fake_token_around_image><global-img><image><fake_token_around_image>";
}

/// Other models share the architecture but not the turn format, and would answer, badly, in ours.
TurnFormat turnFormatIn(const std::filesystem::path& folder) {
    const std::string chatTemplate = chatTemplateOf(folder);
    for (const char* marker : {"<|im_start|>", "capitalize", "<end_of_utterance>", "Assistant:"}) {
        if (chatTemplate.find(marker) == std::string::npos) {
            throw Error(
                std::format("The model in {} has SmolVLM's architecture but {}.", folder.string(),
                            chatTemplate.empty() ? "no chat template" : "another chat template"),
                "Choose an instruction-tuned SmolVLM, or a fine-tune of one saved with "
                "its processor.");
        }
    }
    return {.name = "SmolVLM",
            .start = "<|im_start|>",
            .beforeSystem = "System: ",
            .afterSystem = "<end_of_utterance>\n",
            .beforeUserText = "User: ",
            .beforeUserImage = "User:",
            .afterUser = "<end_of_utterance>\nAssistant:",
            .beforeAnswer = " ",
            .viewToken = "<image>",
            .image = imageMarkup,
            .endOfAnswer = "<end_of_utterance>",
            .stopIds = stopIdsOf(folder)};
}

class SmolVlm : public ModelFamily {
public:
    std::string name() const override { return "SmolVLM"; }

    std::vector<std::string> architectures() const override {
        return {"Idefics3ForConditionalGeneration"};
    }

    std::string caveat() const override { return "not a medical model"; }

    ModelSpec networkOf(const std::filesystem::path& folder) const override {
        return networkIn(Config::read(folder / "config.json"), imageProcessorOf(folder));
    }

    ImageRecipe recipeOf(const std::filesystem::path& folder) const override {
        const Config processor = imageProcessorOf(folder, true);
        return {filterOf(processor, Filter::Lanczos),
                processor.section("max_image_size").count("longest_edge", 364, 4096),
                processor.section("size").count("longest_edge", 4 * 364, 4096)};
    }

    TurnFormat turnFormatOf(const std::filesystem::path& folder) const override {
        return turnFormatIn(folder);
    }
};

} // namespace

std::shared_ptr<const ModelFamily> smolVlm() {
    return std::make_shared<SmolVlm>();
}

} // namespace cebag::models
