#pragma once

#include "app/cli/model_options.h"
#include "core/experiment/runner.h"

namespace cebag::cli {

Option nliOption(std::string& target);
Option embedderOption(std::string& target);
Option libraryOption(std::string& target);
Option spanOption(std::string& target);

/// The options that choose detectors and labels.
class MethodOptions {
public:
    /// They point into this object.
    std::vector<Option> labelOptions();
    std::vector<Option> detectorOptions();

    /// For a run that exists, the labeller may also be the title of labels that it has.
    Methods methods(const Registry& registry, bool forRun = false) const;

private:
    Methods methods_;
    std::string detectors_;
    std::string seed_;
};

/// It finds models through `models`, which must outlive it, and reports on stderr.
Workshop workshopOf(const Registry& registry, const ModelOptions& models, bool runsHere = true);

/// Takes every step, with its progress on stderr. `model` is called only when one is needed.
void finish(Runner& runner, const std::function<Model*()>& model = {});

/// The trimmed parts of "a,b", without empty ones.
std::vector<std::string> commaSeparated(const std::string& text);

/// Empty unless the whole text is a number from 0.
std::optional<int> wholeNumber(std::string_view text);

} // namespace cebag::cli
