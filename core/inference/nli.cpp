#include "core/inference/nli.h"

#include "core/engine/encoder.h"
#include "core/inference/helpers.h"
#include "core/json/config.h"
#include "core/text/tokenizer_files.h"
#include "core/text/unicode.h"
#include "core/text/unigram.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <future>

namespace cebag {

namespace fs = std::filesystem;

namespace {

constexpr const char* nliArchitecture = "DebertaV2ForSequenceClassification";

Error notNli(const fs::path& folder, const std::string& why) {
    return {
        std::format("{} is not an NLI model that this version can run: {}.", folder.string(), why),
        std::format("Choose a three-class DeBERTa-v2 or v3, such as {}.", usualNliModel)};
}

std::string architectureOf(const fs::path& folder) {
    const Config config = Config::readIfPresent(folder / "config.json");
    const std::vector<std::string> names = config.texts("architectures");
    if (!names.empty()) {
        return names.front();
    }
    // Files that were written by hand, as Microsoft's were, may leave it out.
    return config.text("model_type", "") == "deberta-v2" ? nliArchitecture : "unstated";
}

std::array<std::size_t, 3> classesOf(const Config& config, const fs::path& folder) {
    const Config labels = config.section("id2label");
    std::vector<std::string> names;
    std::string listed;
    while (labels.has(std::to_string(names.size()))) {
        const std::string name = labels.text(std::to_string(names.size()), "");
        listed += (names.empty() ? "" : ", ") + printable(name);
        names.push_back(caseFolded(trimmed(name)));
    }
    const auto indexOf = [&](const char* name) {
        const auto found = std::ranges::find(names, name);
        if (found == names.end() || names.size() != 3) {
            throw notNli(folder, std::format("its classes are {}, rather than entailment, neutral "
                                             "and contradiction",
                                             names.empty() ? "unnamed" : listed));
        }
        return static_cast<std::size_t>(found - names.begin());
    };
    return {indexOf("entailment"), indexOf("neutral"), indexOf("contradiction")};
}

/// A list, or in older files one text with bars between the terms.
bool hasBothDistanceTerms(const Config& config) {
    std::string terms;
    for (const std::string& term : config.texts("pos_att_type")) {
        terms += caseFolded(term) + '|';
    }
    return terms == "p2c|c2p|" || terms == "c2p|p2c|";
}

/// The defaults are transformers'. What is required holds for every published DeBERTa-v2 and v3.
EncoderSpec networkOf(const Config& config) {
    EncoderSpec spec{.vocabulary = config.count("vocab_size", 128'100),
                     .context = config.count("max_position_embeddings", 512, 4096),
                     .width = config.count("hidden_size", 1536),
                     .feedForward = config.count("intermediate_size", 6144),
                     .heads = config.count("num_attention_heads", 24),
                     .layers = config.count("num_hidden_layers", 24, 1024),
                     .classes = 3,
                     .normEpsilon = config.positive("layer_norm_eps", 1e-7),
                     .unusedTensors = {"deberta.embeddings.position_", ".pos_key_proj.",
                                       ".pos_query_proj.", "lm_predictions."}};
    const auto ifSet = [&](const char* key, int fallback) {
        return config.number(key, 0) > 0 ? config.count(key, 0) : fallback;
    };
    spec.buckets = ifSet("position_buckets", 0);
    spec.farthest = ifSet("max_relative_positions", spec.context);
    spec.convolution = ifSet("conv_kernel_size", 0);

    const auto require = [&](const char* key, bool supported) {
        if (!supported) {
            throw config.unsupported(key);
        }
    };
    require("relative_attention", config.flag("relative_attention", false));
    require("share_att_key", config.flag("share_att_key", false));
    require("position_biased_input", !config.flag("position_biased_input", true));
    require("pos_att_type", hasBothDistanceTerms(config));
    require("norm_rel_ebd", config.text("norm_rel_ebd", "none") == "layer_norm");
    require("position_buckets", spec.buckets >= 4 && spec.buckets / 2 < spec.farthest - 1);
    require("type_vocab_size", ifSet("type_vocab_size", 0) == 0);
    require("num_attention_heads", spec.width % spec.heads == 0);
    const int headSize = spec.width / spec.heads;
    require("attention_head_size", config.count("attention_head_size", headSize) == headSize);
    for (const char* key : {"embedding_size", "pooler_hidden_size"}) {
        require(key, config.count(key, spec.width) == spec.width);
    }
    for (const char* key : {"hidden_act", "pooler_hidden_act"}) {
        require(key, config.text(key, "gelu") == "gelu");
    }
    if (spec.convolution > 0) {
        require("conv_kernel_size", spec.convolution % 2 == 1);
        require("conv_groups", config.count("conv_groups", 1) == 1);
        require("conv_act", config.text("conv_act", "tanh") == "gelu");
    }
    return spec;
}

} // namespace

bool hasNliArchitecture(const fs::path& folder) {
    return architectureOf(folder) == nliArchitecture;
}

NliDescription describeNli(const fs::path& folder) {
    if (!fs::exists(folder / "config.json")) {
        throw notNli(folder, "it has no config.json");
    }
    if (!hasNliArchitecture(folder)) {
        throw notNli(folder, "its architecture is " + architectureOf(folder));
    }
    const Config config = Config::read(folder / "config.json");
    const std::array<std::size_t, 3> classes = classesOf(config, folder);
    return {networkOf(config), classes};
}

NliDescription checkNli(const fs::path& folder) {
    NliDescription description = describeNli(folder);
    tokenizerFilesOf(folder);
    engine::weightFilesOf(folder);
    const Config tokenizer = Config::readIfPresent(folder / "tokenizer_config.json");
    for (const auto& [key, usual] : {std::pair("do_lower_case", false),
                                     {"split_by_punct", false},
                                     {"add_prefix_space", true}}) {
        if (tokenizer.flag(key, usual) != usual) {
            throw tokenizer.unsupported(key);
        }
    }
    return description;
}

NliModel::NliModel(const ModelSource& source, const engine::Options& options,
                   const std::stop_token& stop)
    : description_(checkNli(source.folder)),
      encoder_({source.name, engine::footprintOf(description_.network, engine::resolve(options))},
               options,
               [spec = description_.network, folder = source.folder,
                options](const engine::OnLoadProgress&, const std::stop_token& until) {
                   return engine::loadEncoder(spec, folder, options, until);
               }) {
    auto tokenizer = std::async(std::launch::async, [&] {
        return std::make_shared<const UnigramTokenizer>(source.folder);
    });
    encoder_.get(stop);
    tokenizer_ = tokenizer.get();
}

std::vector<Result<Entailment>> NliModel::entail(std::span<const TextPair> pairs,
                                                 const std::stop_token& stop) {
    std::vector<Ids> inputs;
    inputs.reserve(pairs.size());
    for (const TextPair& pair : pairs) {
        throwIfStopped(stop);
        Ids& ids = inputs.emplace_back(tokenizer_->encodePair(pair.premise, pair.hypothesis));
        const auto separator = std::ranges::find(ids, ids.back());
        const std::ptrdiff_t excess = std::ssize(ids) - description_.network.context;
        if (pair.mayCut && excess > 0 && excess < separator - ids.begin() - 1) {
            ids.erase(separator - excess, separator);
        }
    }
    std::vector<Result<Entailment>> results;
    results.reserve(pairs.size());
    for (const Result<Encoded>& result : encoder_.get(stop).run(inputs, stop)) {
        results.push_back(attempt([&] {
            const Encoded& logits = result.value();
            const auto probability = [&](std::size_t kind) {
                double sum = 0;
                for (const double logit : logits) {
                    sum += std::exp(logit - logits[description_.classes.at(kind)]);
                }
                return static_cast<float>(1 / sum);
            };
            return Entailment{probability(0), probability(1), probability(2)};
        }));
    }
    return results;
}

} // namespace cebag
