#include "plugins/models/common.h"
#include "plugins/models/families.h"

#include <format>

namespace cebag::models {

namespace {

std::string openingOf(const std::string& role) {
    return "<|start_of_role|>" + role + "<|end_of_role|>";
}

class GraniteMoe : public ModelFamily {
public:
    std::string name() const override { return "Granite MoE"; }
    std::vector<std::string> architectures() const override { return {"GraniteMoeForCausalLM"}; }
    std::string caveat() const override { return {}; }
    bool sees() const override { return false; }

    ModelSpec networkOf(const std::filesystem::path& folder) const override {
        const Config config = Config::read(folder / "config.json");
        TextSpec text = llamaSpec(config);
        text.prefix = "model.";
        text.head = "lm_head.weight";
        text.tied = config.flag("tie_word_embeddings", false);
        text.experts = config.count("num_local_experts", 8, 1024);
        text.expertsChosen = config.count("num_experts_per_tok", 2, text.experts);
        text.embeddingScale = config.positive("embedding_multiplier", 1);
        text.attentionScale = config.positive("attention_multiplier", 1);
        text.branchScale = config.positive("residual_multiplier", 1);
        text.logitDivisor = config.positive("logits_scaling", 1);
        return {text};
    }

    ImageRecipe recipeOf(const std::filesystem::path& /*folder*/) const override { return {}; }

    TurnFormat turnFormatOf(const std::filesystem::path& folder) const override {
        if (chatTemplateOf(folder).find(openingOf("system")) == std::string::npos) {
            throw Error(std::format("The model in {} lacks the chat template of Granite 3.",
                                    folder.string()),
                        "Choose an instruction-tuned one, such as "
                        "ibm-granite/granite-3.1-1b-a400m-instruct.");
        }
        const std::string end = "<|end_of_text|>";
        // Its template would also give today's date, and then no two days' answers would agree.
        return {.name = "Granite",
                .defaultSystem =
                    "You are Granite, developed by IBM. You are a helpful AI assistant.",
                .beforeSystem = openingOf("system"),
                .afterSystem = end + '\n',
                .beforeUserText = openingOf("user"),
                .afterUser = end + '\n' + openingOf("assistant"),
                .endOfAnswer = end,
                .stopIds = stopIdsOf(folder)};
    }
};

} // namespace

std::shared_ptr<const ModelFamily> graniteMoe() {
    return std::make_shared<GraniteMoe>();
}

} // namespace cebag::models
