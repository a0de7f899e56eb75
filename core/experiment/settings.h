#pragma once

#include "core/domain/setting_names.h"
#include "core/experiment/experiment.h"
#include "core/experiment/workshop.h"

#include <map>
#include <string>

/// RunHeader::settings: all that decides a run's numbers.
namespace cebag {

using Settings = std::map<std::string, std::string>;

/// From the files' content, an adapter's too, so a copy of a model has the same.
std::string weightsDigestOf(const ModelSource& source, const Workshop& workshop);

/// The hub's commit for a cached model; else empty.
std::string revisionOf(const ModelSource& source);

/// Those of the answering model. The options must have been resolved.
Settings settingsOf(const ModelSource& source, const ModelDescription& model,
                    const engine::Options& options, const Protocol& protocol,
                    const Workshop& workshop);

/// The usual one for work done elsewhere.
Protocol protocolOf(const RunHeader& header);

/// Those that the run was made with.
engine::Options engineOptionsOf(const RunHeader& header);

/// Empty if there is no such setting.
std::string settingIn(const RunHeader& header, const std::string& name);

/// A sentence for each setting that both have and that differs; empty if none does. The last two
/// say where each is from: "in the run", "now".
std::string differences(const Settings& first, const Settings& second, const std::string& ofFirst,
                        const std::string& ofSecond);

} // namespace cebag
