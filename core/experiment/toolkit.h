#pragma once

#include "core/domain/run_settings.h"
#include "core/experiment/consulting.h"
#include "core/experiment/experiment.h"
#include "core/experiment/workshop.h"
#include "core/inference/demands.h"
#include "core/inference/helpers.h"

namespace cebag {

/// Methods, checked and with their helper models found, before anything has run.
struct Toolkit {
    Methods methods;
    std::vector<std::string> detectors;
    std::optional<Labelling> labelling; ///< Empty to label nothing.
    Grader grader;
    HelperSources helpers;
    std::string nliWeights;
    OwnIds ownIds; ///< Of the run that they are added to.
    std::string embedderWeights;
    Passages passages;      ///< Of that run, as far as this machine has them.
    Settings auditSettings; ///< Empty to audit nothing.
    std::shared_ptr<const Library> library;
    std::function<void(const Passages&)> keepPassages; ///< Those that audits name.
    SpanKit span;         ///< It has no detector if no words are to be marked.
    TrainedPointer guide; ///< Null for plain decoding.
};

/// Throws an Error that lists the names there are, for a detector of another.
void requireKnown(const Methods& methods, const Registry& registry);

/// `need` is a sentence that goes before the Error of a model that is missing.
ModelSource findHelper(const std::string& model, const std::string& need, const Workshop& workshop);

/// Which model its labels take.
LabellerInfo::Helper helperOfLabels(const Toolkit& toolkit);

/// Those of its helper models.
std::vector<Demand> demandsOf(const Toolkit& toolkit, const Registry& registry,
                              const engine::Options& options);

/// The one that compared the run's draws, or else the usual one.
std::string nliModelOf(const RunHeader& header, const ImageIndex& index);
/// Likewise.
std::string embedderOf(const RunHeader& header, const ImageIndex& index);

/// Where this machine has the trained file that a setting of the run names; empty if there is no
/// such setting. Throws an Error if that is not known.
std::string trainedFileOf(const RunHeader& header, const char* name, const ImageIndex& index);

/// `earlier` is the run that they are added to; null for a new one. Throws an Error for an unknown
/// name, a missing file or a missing model.
Toolkit toolkitOf(const Methods& methods, const Run* earlier, const Workshop& workshop);

/// What a run has that was made otherwise than its header now says, and must go.
struct Stale {
    bool labels = false;
    bool audits = false;
};

/// Adds the detectors, the settings of any draws and audit, and the labelling. Throws an Error if
/// the run has draws that were made otherwise.
Stale equip(RunHeader& header, const Toolkit& toolkit, const Registry& registry);

} // namespace cebag
