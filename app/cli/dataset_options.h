#pragma once

#include "app/cli/command.h"
#include "core/experiment/experiment.h"

#include <filesystem>

namespace cebag::cli {

/// The options of every subcommand that reads a dataset.
class DatasetArguments {
public:
    /// They point into this object. The dataset itself is the option called `name`: "PATH" or
    /// "--dataset". --download is left to the subcommand, since it may cover a model too.
    std::vector<Option> options(const std::string& name);

    DatasetChoice choice() const;

private:
    std::string path_;
    std::string split_;
    std::string mode_ = "all";
    std::string language_;
    std::string columns_;
    std::string sheet_;
    std::string images_;
};

/// Reads "question=Q,reference=".
std::map<std::string, std::string> parseColumns(const std::string& text);

/// The chosen cases. It says on stderr how many others there are.
Dataset loadCases(const DatasetChoice& choice, const Registry& registry, bool download);

/// On stderr, the first few with their reasons.
void printSkipped(const std::vector<SkippedRow>& skipped);

/// Downloads a dataset, with its progress on stderr, and returns its folder.
std::filesystem::path pullDataset(const std::string& id);

} // namespace cebag::cli
