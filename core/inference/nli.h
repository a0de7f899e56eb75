#pragma once

#include "core/domain/encoding.h"
#include "core/domain/services.h"
#include "core/inference/model_source.h"
#include "core/inference/resident.h"

#include <array>

namespace cebag {

class UnigramTokenizer;

struct NliDescription {
    EncoderSpec network;
    std::array<std::size_t, 3> classes{}; ///< The logits of entailment, neutral and contradiction.
};

/// Reads config.json alone. Throws an Error that says why, if it is not of a three-class NLI model
/// that the engine runs.
NliDescription describeNli(const std::filesystem::path& folder);

/// The same, once the folder is complete: it also refuses what is amiss with the other files.
NliDescription checkNli(const std::filesystem::path& folder);

/// Whether the folder's config.json names the architecture that NLI models have.
bool hasNliArchitecture(const std::filesystem::path& folder);

/// A loaded model of natural language inference. Use it only from the thread that made it.
class NliModel {
public:
    NliModel(const ModelSource& source, const engine::Options& options,
             const std::stop_token& stop);

    /// As Services::entail().
    std::vector<Result<Entailment>> entail(std::span<const TextPair> pairs,
                                           const std::stop_token& stop);

private:
    NliDescription description_;
    std::shared_ptr<const UnigramTokenizer> tokenizer_;
    Resident<Encoder> encoder_;
};

} // namespace cebag
