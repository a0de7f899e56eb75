#include "app/cli/experiment_options.h"

namespace cebag::cli {

std::vector<Option> ExperimentOptions::options() {
    return joined(
        {models_.options(),
         dataset_.options("--dataset"),
         {{"--limit", "N", "Only the first so many cases", &limit_},
          {"--answers", "COL", "Score this column's answers instead of the model's own", &answers_},
          {"--name", "TEXT", "What figures call the dataset", &name_}},
         methods_.detectorOptions(),
         methods_.labelOptions()});
}

Experiment ExperimentOptions::experiment(const Registry& registry) const {
    Experiment chosen{models_.model(), models_.engine(), models_.protocol(), dataset_.choice(),
                      methods_.methods(registry)};
    chosen.dataset.limit = limit_;
    chosen.dataset.name = name_;
    if (!answers_.empty()) {
        chosen.dataset.columns["answer"] = answers_;
    }
    return chosen;
}

} // namespace cebag::cli
