#pragma once

#include "core/domain/services.h"
#include "core/engine/engine.h"
#include "core/inference/model_source.h"

#include <memory>
#include <optional>

namespace cebag {

inline constexpr const char* usualNliModel = "cross-encoder/nli-deberta-v3-base";
inline constexpr const char* usualEmbedder = "sentence-transformers/all-MiniLM-L6-v2";

/// The models that compare draws and label answers.
struct HelperSources {
    std::optional<ModelSource> nli;
    /// Any chat model that a family takes. It also does the reading.
    std::optional<ModelSource> judge;
    std::optional<TurnFormat> judgesTurn; ///< As LabellerInfo::turn.
    std::optional<ModelSource> embedder;
};

/// Throws an Error if one is not the kind of model that its role needs. It reads no weights.
void checkHelpers(const Registry& registry, const HelperSources& sources);

/// Use the result only from the thread that made it. Calling on a helper that was left out is a
/// logic error.
std::unique_ptr<Services> loadHelpers(const Registry& registry, const HelperSources& sources,
                                      const engine::Options& options, const std::stop_token& stop);

} // namespace cebag
