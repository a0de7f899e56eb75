#pragma once

#include "core/experiment/workshop.h"
#include "core/extension/token_detector.h"
#include "core/inference/helpers.h"
#include "core/inference/model.h"
#include "core/training/guides.h"
#include "core/training/word_marks.h"

/// Trained detectors at work.
namespace cebag {

using TrainedPointer = std::shared_ptr<const Trained>;

inline constexpr const char* usualReader = "HuggingFaceTB/SmolLM2-135M-Instruct";

namespace setting {
inline constexpr const char* readerWeights = "language model's weights";
}

/// A span detector's two models, as folders or hub ids; the usual one for an empty name. Adds what
/// tells them apart to `settings`. Throws an Error if one is missing or is of another kind.
HelperSources spanHelpersOf(const std::string& nli, const std::string& reader, Settings& settings,
                            const Workshop& workshop);

/// A span detector, with the models that it was trained with.
struct SpanKit {
    TrainedPointer trained;
    HelperSources helpers;
};

/// The built-in one for an empty path.
Trained spanDetectorAt(const std::string& file);
/// The NLI model and the language model, as this machine knows them.
std::vector<std::string> modelsOf(const Trained& trained, const ImageIndex& index);
/// Throws an Error if its models are missing or have other weights.
SpanKit spanKitOf(const TrainedPointer& trained, const Workshop& workshop);

/// Throws an Error unless it belongs to this model and protocol. No weights are loaded.
void checkTrained(const Trained& trained, const ModelSource& model, const Protocol& protocol,
                  const Workshop& workshop);

/// What one token detector makes of an answer.
struct Opinion {
    TrainedPointer trained;
    std::string title;
    Marks marks;
};

/// What trained detectors add to one answer.
struct Counsel {
    std::vector<Opinion> opinions;
    std::vector<std::pair<std::string, Evidence>> guided; ///< By the guide's title.
};

struct Advisers {
    std::vector<TrainedPointer> detectors; ///< They share one trace.
    std::vector<TrainedPointer> guides;    ///< Each answers the question again.
};

/// They must have passed checkTrained(). Throws an Error if one is not of its kind.
Counsel counselOn(const Query& query, const Evidence& answer, const Advisers& advisers,
                  Model& model, const Protocol& protocol, const Registry& registry,
                  const std::stop_token& stop);

} // namespace cebag
