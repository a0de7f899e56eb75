#include "core/inference/embedder.h"

#include "core/engine/encoder.h"
#include "core/inference/helpers.h"
#include "core/json/config.h"

#include <format>

namespace cebag {

namespace fs = std::filesystem;

bool hasEmbedderArchitecture(const fs::path& folder) {
    return Config::readIfPresent(folder / "config.json").texts("architectures") ==
           std::vector<std::string>{"BertModel"};
}

EncoderSpec describeEmbedder(const fs::path& folder) {
    const Config pooling = Config::readIfPresent(folder / "1_Pooling" / "config.json");
    if (!hasEmbedderArchitecture(folder) || !pooling.flag("pooling_mode_mean_tokens", true)) {
        throw Error(
            std::format("{} is not a sentence model that this version can run.", folder.string()),
            std::format("Choose a BERT that averages its tokens, such as {}.", usualEmbedder));
    }
    // The defaults are transformers'.
    const Config config = Config::read(folder / "config.json");
    EncoderSpec spec{.kind = EncoderSpec::Kind::Bert,
                     .vocabulary = config.count("vocab_size", 30'522),
                     .context = config.count("max_position_embeddings", 512, 8192),
                     .width = config.count("hidden_size", 768),
                     .feedForward = config.count("intermediate_size", 3072),
                     .heads = config.count("num_attention_heads", 12),
                     .layers = config.count("num_hidden_layers", 12, 1024),
                     .normEpsilon = config.positive("layer_norm_eps", 1e-12),
                     .unusedTensors = {"embeddings.position_ids", "pooler.dense."}};
    for (const auto& [key, supported] :
         {std::pair("num_attention_heads", spec.width % spec.heads == 0),
          {"hidden_act", config.text("hidden_act", "gelu") == "gelu"},
          {"position_embedding_type",
           config.text("position_embedding_type", "absolute") == "absolute"}}) {
        if (!supported) {
            throw config.unsupported(key);
        }
    }
    return spec;
}

Embedder::Embedder(const ModelSource& source, const engine::Options& options,
                   const std::stop_token& stop)
    : network_(describeEmbedder(source.folder)),
      tokenizer_(source.folder),
      encoder_({source.name, engine::footprintOf(network_, engine::resolve(options))}, options,
               [spec = network_, folder = source.folder, options](const engine::OnLoadProgress&,
                                                                  const std::stop_token& until) {
                   return engine::loadEncoder(spec, folder, options, until);
               }) {
    encoder_.get(stop);
}

std::vector<Result<Embedding>> Embedder::embed(std::span<const std::string> texts,
                                               const std::stop_token& stop) {
    std::vector<Ids> inputs;
    inputs.reserve(texts.size());
    for (const std::string& text : texts) {
        throwIfStopped(stop);
        inputs.push_back(tokenizer_.encode(text));
    }
    return encoder_.get(stop).run(inputs, stop);
}

} // namespace cebag
