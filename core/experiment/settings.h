#pragma once

#include "core/domain/run_settings.h"
#include "core/experiment/experiment.h"
#include "core/experiment/workshop.h"

#include <string>

/// RunHeader::settings: all that decides a run's numbers.
namespace cebag {

/// From the files' content, an adapter's too, so a copy of a model has the same.
std::string weightsDigestOf(const ModelSource& source, const Workshop& workshop);

/// The hub's commit for a cached model; else empty.
std::string revisionOf(const ModelSource& source);

/// Those of the answering model. The options must have been resolved.
Settings settingsFor(const ModelSource& source, const engine::Options& options,
                     const Protocol& protocol, const Workshop& workshop);

/// With "none" for a missing guide, since only settings that both have are compared.
Settings guidedOrNot(Settings settings);

/// The usual one for work done elsewhere.
Protocol protocolOf(const RunHeader& header);

/// Those that the run was made with.
engine::Options engineOptionsOf(const RunHeader& header);

} // namespace cebag
