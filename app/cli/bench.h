#pragma once

#include "app/cli/model_options.h"
#include "core/experiment/experiment.h"

namespace cebag::cli {

struct Output {
    std::string path;
    bool isFolder = false; ///< As for a grid, in which a run that fails does not stop the rest.
    bool noNames = false;
    bool json = false;
};

/// Runs or resumes each, and prints the results.
void runAll(const std::vector<Experiment>& experiments, const Output& output,
            const ModelOptions& models, const Registry& registry);

} // namespace cebag::cli
