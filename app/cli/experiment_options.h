#pragma once

#include "app/cli/dataset_options.h"
#include "app/cli/method_options.h"

namespace cebag::cli {

/// All that describes a benchmark, for the subcommands that run one here or elsewhere.
class ExperimentOptions {
public:
    /// They point into this object.
    std::vector<Option> options();

    Experiment experiment(const Registry& registry) const;
    const ModelOptions& models() const { return models_; }

private:
    ModelOptions models_;
    DatasetArguments dataset_;
    MethodOptions methods_;
    Option::Count limit_;
    std::string answers_;
    std::string name_;
};

} // namespace cebag::cli
