#pragma once

#include "core/domain/services.h"
#include "core/inference/model.h"

namespace cebag {

/// What a checkpoint showed when it was tried.
struct Checkup {
    struct Finding {
        std::string part; ///< "Tokenizer".
        std::string detail;
    };

    std::string role;             ///< "answers", "judge", "nli" or "embedder".
    std::vector<Finding> passed;  ///< In order.
    std::optional<Error> failure; ///< Of the part after those; nothing further is tried.
    std::uintmax_t memory = 0;    ///< The estimate, in bytes.

    /// The sample, in numbers that an outside library can be held against. For a judge, the
    /// evidence has no pass without an image.
    std::string question;
    Evidence evidence;
    std::vector<std::pair<TextPair, Entailment>> pairs;
    std::vector<std::pair<std::string, Embedding>> sentences;
};

/// Checks a model of any role: its configuration, tokenizer, turn format, memory and tensors, and
/// then its answer to a sample. `onPassed` is told of each part as it passes.
Checkup checkModel(const ModelSource& source, const Registry& registry,
                   const engine::Options& options, const Query& sample, const Protocol& protocol,
                   const std::function<void(const Checkup::Finding&)>& onPassed);

} // namespace cebag
