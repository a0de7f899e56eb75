#pragma once

#include "core/domain/encoding.h"
#include "core/domain/services.h"
#include "core/inference/model_source.h"
#include "core/inference/resident.h"
#include "core/text/wordpiece.h"

namespace cebag {

/// Whether the folder's config.json names the architecture that sentence models have.
bool hasEmbedderArchitecture(const std::filesystem::path& folder);

/// Reads no weights. Throws an Error that says why, if it is not a BERT whose tokens are averaged.
EncoderSpec describeEmbedder(const std::filesystem::path& folder);

/// A loaded sentence model. Use it only from the thread that made it.
class Embedder {
public:
    Embedder(const ModelSource& source, const engine::Options& options,
             const std::stop_token& stop);

    /// As Services::embed().
    std::vector<Result<Embedding>> embed(std::span<const std::string> texts,
                                         const std::stop_token& stop);

private:
    EncoderSpec network_;
    WordPieceTokenizer tokenizer_;
    Resident<Encoder> encoder_;
};

} // namespace cebag
