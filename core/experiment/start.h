#pragma once

#include "core/experiment/runner.h"

/// From what a user asks to a Runner. Whatever can be refused is refused here, before a model is
/// loaded and before the file is changed.
namespace cebag {

struct Destination {
    std::filesystem::path path;
    /// The run is named after its dataset, its model and a hash of its settings, in this folder.
    /// The same experiment thus resumes, and another never meets it.
    bool isFolder = false;
    /// Gives the one writer of a path.
    std::function<std::shared_ptr<RunFile>(const std::filesystem::path&)> open =
        [](const std::filesystem::path& file) { return std::make_shared<RunFile>(file); };
};

/// Throws what making the whole run in this file would, as far as that shows without the images.
/// The experiment's options must have been resolved.
void checkStart(const Experiment& experiment, const Dataset& cases, const ModelSource& model,
                const RunFile& file, const Workshop& workshop);

/// Makes the run, or goes on with it. `cases` are the experiment's, and `model` is its model.
std::unique_ptr<Runner> startRun(const Experiment& experiment, const Dataset& cases,
                                 const ModelSource& model, const Destination& destination,
                                 const Workshop& workshop);

/// Goes on with a run from its file alone, finding its images in the private index.
std::unique_ptr<Runner> resumeRun(const std::shared_ptr<RunFile>& file, const Methods& methods,
                                  const ModelInfo& model, const Workshop& workshop);

/// Does only what needs no answering model: labels, audits, and the comparing of draws.
std::unique_ptr<Runner> labelRun(const std::shared_ptr<RunFile>& file, const Methods& methods,
                                 engine::Options options, const Workshop& workshop);

/// Whether some answer, draw or trace is still missing, with these detectors added.
bool lacksEvidence(const Run& run, const std::vector<std::string>& detectors,
                   const Registry& registry);

} // namespace cebag
