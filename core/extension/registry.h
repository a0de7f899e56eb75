#pragma once

#include "core/extension/dataset_reader.h"
#include "core/extension/model_family.h"

#include <memory>
#include <vector>

namespace cebag {

/// The plugins that a program has. It starts empty; `app/` fills it.
struct Registry {
    std::vector<std::shared_ptr<const ModelFamily>> families;
    std::vector<std::shared_ptr<const DatasetReader>> datasets;

    /// Null if no family takes it.
    const ModelFamily* findFamily(const std::string& architecture) const;
    /// Throws an Error that names the architecture and `model` if none does.
    const ModelFamily& familyFor(const std::string& architecture, const std::string& model) const;
    /// Chooses by the architecture in the folder's config.json, never by the model's name, and
    /// refuses an unknown one.
    const ModelFamily& familyOf(const std::filesystem::path& folder) const;

    /// Null if no reader recognises it.
    const DatasetReader* findReader(const std::filesystem::path& path) const;

    std::string familyNames() const;
    std::string datasetNames() const;
};

} // namespace cebag
