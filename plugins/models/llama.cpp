#include "plugins/models/common.h"
#include "plugins/models/families.h"

#include <format>

namespace cebag::models {

namespace {

constexpr std::string_view systemOpening = "<|im_start|>system\n";
constexpr std::string_view turnEnd = "<|im_end|>";

/// Without the spaces between Jinja's words, which say nothing, and with one kind of quote.
std::string skeletonOf(const std::string& text) {
    std::string skeleton;
    bool quoted = false;
    for (const char c : text) {
        const bool quote = c == '\'' || c == '"';
        quoted = quoted != quote;
        if (quoted || c != ' ') {
            skeleton += quote ? '\'' : c;
        }
    }
    return skeleton;
}

/// The default system text of a ChatML template. With no Jinja to run it, a template is taken only
/// if it is, word for word, one whose effect we know: in any other format a model still answers,
/// but badly.
std::string readChatMl(const std::filesystem::path& folder) {
    std::string text = chatTemplateOf(folder);
    for (std::size_t at = 0; (at = text.find("\\n", at)) != std::string::npos;) {
        text.replace(at, 2, "\n");
    }
    text.erase(text.find_last_not_of(" \r\n") + 1);

    std::string system;
    std::string expected = "{% for message in messages %}";
    if (const std::size_t opening = text.find(systemOpening); opening != std::string::npos) {
        const std::size_t start = opening + systemOpening.size();
        // An escape or a quote would end it early, and the comparison below then fails.
        system = text.substr(
            start, std::min(text.find(turnEnd, start), text.find_first_of("\\'\"", start)) - start);
        expected += "{% if loop.first and messages[0]['role'] != 'system' %}"
                    "{{ '<|im_start|>system\n" +
                    system + "<|im_end|>\n' }}{% endif %}";
    }
    expected += "{{ '<|im_start|>' + message['role'] + '\n' + message['content'] + '<|im_end|>' + "
                "'\n' }}{% endfor %}"
                "{% if add_generation_prompt %}{{ '<|im_start|>assistant\n' }}{% endif %}";
    if (skeletonOf(text) != skeletonOf(expected)) {
        throw Error(std::format("The model in {} has Llama's architecture but {}.", folder.string(),
                                text.empty() ? "no chat template"
                                             : "a chat template other than plain ChatML"),
                    "Choose an instruction-tuned model whose turns are plain ChatML, such as "
                    "HuggingFaceTB/SmolLM2-1.7B-Instruct. GREEN goes with the labeller 'green'.");
    }
    return system;
}

class Llama : public ModelFamily {
public:
    std::string name() const override { return "Llama"; }
    std::vector<std::string> architectures() const override { return {"LlamaForCausalLM"}; }
    std::string caveat() const override { return {}; }
    bool sees() const override { return false; }

    ModelSpec networkOf(const std::filesystem::path& folder) const override {
        const Config config = Config::read(folder / "config.json");
        ModelSpec spec{.text = llamaSpec(config), .unusedTensors = {"rotary_emb.inv_freq"}};
        spec.text.prefix = "model.";
        spec.text.head = "lm_head.weight";
        spec.text.tied = config.flag("tie_word_embeddings", false);
        return spec;
    }

    ImageRecipe recipeOf(const std::filesystem::path& /*folder*/) const override { return {}; }

    TurnFormat turnFormatOf(const std::filesystem::path& folder) const override {
        return {.name = "ChatML",
                .defaultSystem = readChatMl(folder),
                .beforeSystem = std::string(systemOpening),
                .afterSystem = "<|im_end|>\n",
                .beforeUserText = "<|im_start|>user\n",
                .afterUser = "<|im_end|>\n<|im_start|>assistant\n",
                .endOfAnswer = std::string(turnEnd),
                .stopIds = stopIdsOf(folder)};
    }
};

} // namespace

std::shared_ptr<const ModelFamily> llama() {
    return std::make_shared<Llama>();
}

} // namespace cebag::models
