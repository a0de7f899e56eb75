#pragma once

#include "core/engine/memory.h"
#include "core/engine/speed.h"
#include "core/experiment/grid.h"
#include "core/hub/hub.h"

#include <set>

/// The paper's experiments as a grid, and all that can be known of them before they start.
namespace cebag {

struct Reproduction {
    std::set<std::string> without; ///< The hub ids of models and datasets to leave out.
    std::optional<int> limit;      ///< Only the first so many cases of each dataset.
    std::string greensPrompt;      ///< A file.
    engine::Options options;       ///< Resolved.
};

/// A model or a dataset that it takes.
struct Requirement {
    enum class Role { Model, Helper, Dataset };

    Role role = Role::Model;
    std::string title;
    std::string id;
    std::uintmax_t download = 0; ///< 0 if it is on this machine.
    engine::Footprint memory;    ///< 0 for a dataset.
    bool gated = false;
    bool asked = false;         ///< The hub has been asked for its size, and for access.
    std::optional<Error> fault; ///< Why it cannot be had or run.

    /// "On this machine", "Needs a token" and so on.
    std::string state() const;
};

/// Those that are not left out. It does not use the network, so sizes are approximate.
std::vector<Requirement> requirementsOf(const Reproduction& choice, const hub::Settings& hub);

void checkMemory(std::vector<Requirement>& requirements, const engine::Options& options);

/// Asks the hub about those that are missing, and have no fault yet.
void checkAccess(std::vector<Requirement>& requirements, const hub::Settings& hub,
                 const std::stop_token& stop);

/// All that stands in the way: the requirements' faults, GREEN's prompt and the disk.
std::vector<Error> obstaclesTo(const Reproduction& choice,
                               std::span<const Requirement> requirements, const Registry& registry,
                               const hub::Settings& hub);

/// A rough figure from the models' sizes, with no downloads.
double secondsFor(const Reproduction& choice, const engine::Speed& speed);

/// Sentences on the downloads and, if the speed is known, the time.
std::string outlookOf(const Reproduction& choice, std::span<const Requirement> requirements,
                      const std::optional<engine::Speed>& speed);

/// Downloads those that are missing. Progress is over them all.
void fetch(std::span<const Requirement> requirements, const Registry& registry,
           const hub::Settings& hub, const std::function<void(const hub::Progress&)>& onProgress,
           const std::stop_token& stop);

Grid gridOf(const Reproduction& choice);

} // namespace cebag
