#pragma once

#include "core/experiment/experiment.h"

#include <filesystem>
#include <vector>

namespace cebag {

/// Several models by several datasets, all run alike.
struct Grid {
    std::vector<std::string> models;
    std::vector<DatasetChoice> datasets;
    Experiment common; ///< Its model and dataset do not count.

    /// Model by model, so that each is loaded once.
    std::vector<Experiment> experiments() const;
};

/// What the file leaves out is as in `common`. A relative path is looked for beside the file first.
Grid readGrid(const std::filesystem::path& file, const Experiment& common);

/// The text of a file that reads back as this grid.
std::string gridFileOf(const Grid& grid);

} // namespace cebag
