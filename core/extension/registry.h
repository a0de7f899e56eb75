#pragma once

#include "core/extension/dataset_reader.h"
#include "core/extension/detector.h"
#include "core/extension/labeller.h"
#include "core/extension/model_family.h"

#include <memory>
#include <optional>
#include <vector>

namespace cebag {

class LearntDetector;
class TokenDetector;

/// The plugins that a program has. It starts empty; `app/` fills it.
struct Registry {
    std::vector<std::shared_ptr<const ModelFamily>> families;
    std::vector<std::shared_ptr<const DatasetReader>> datasets;
    std::vector<std::shared_ptr<const Detector>> detectors;
    std::vector<std::shared_ptr<const LearntDetector>> learntDetectors;
    std::vector<std::shared_ptr<const Labeller>> labellers;
    std::vector<std::shared_ptr<const TokenDetector>> tokenDetectors;

    /// A file that was found in a folder of plugins.
    struct Outside {
        std::filesystem::path file;
        std::string refusal; ///< Why it was skipped; empty if it was loaded.
    };
    std::vector<Outside> outside;

    /// Null if no family takes it.
    const ModelFamily* findFamily(const std::string& architecture) const;
    /// Throws an Error that names the architecture and `model` if none does.
    const ModelFamily& familyFor(const std::string& architecture, const std::string& model) const;
    /// Chooses by the architecture in the folder's config.json, never by the model's name, and
    /// refuses an unknown one.
    const ModelFamily& familyOf(const std::filesystem::path& folder) const;

    /// The first that recognises it; null if none does.
    const DatasetReader* findReader(const std::filesystem::path& path) const;
    /// For what the user says is a dataset. The last reader, which is the most general, takes it if
    /// columns are chosen or none recognises it, and so its error says what is amiss.
    Dataset readDataset(const std::filesystem::path& path, const DatasetOptions& options) const;
    /// Whether a reader has this hub id, in any letter case.
    bool knowsDataset(const std::string& hubId) const;

    /// Of all kinds, in the order in which tables list them.
    std::vector<DetectorInfo> detectorInfos() const;
    /// Empty if there is none of that name.
    std::optional<DetectorInfo> findDetector(const std::string& name) const;
    /// Null if there is none of that name.
    std::shared_ptr<const TokenDetector> findTokenDetector(const std::string& name) const;
    /// Throws an Error that lists the labellers if there is none of that name.
    const Labeller& labeller(const std::string& name) const;

    std::string familyNames() const;
    std::string datasetNames() const;
};

} // namespace cebag
