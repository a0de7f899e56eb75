#pragma once

#include "core/extension/dataset_reader.h"
#include "plugins/datasets/place.h"

#include <unordered_map>

namespace cebag::datasets {

/// Finds the files that a list means by its image names, without opening any.
class ImageFinder {
public:
    /// Relative names start at `home`.
    ImageFinder(const Place& place, Entry& home, const DatasetOptions& options);

    /// Whether one name can be trusted depends on the others, so all are added before any is asked
    /// for.
    void add(const std::string& name);
    /// Names of one file share a source. An error's cause is a sentence about the row.
    Result<Source> sourceOf(const std::string& name);

private:
    struct Match {
        Source known; ///< By its id.
        Entries entries;
        bool shortened = false; ///< Found only without its first folders.
    };

    /// The names that led to one file.
    struct Use {
        Source source;
        std::vector<std::string> shortenedNames; ///< At most two, which differ.
    };

    Match search(const std::string& name) const;
    std::string shown(const Entry& entry) const;

    Entry* top_;
    Entry* home_;
    Entry* chosen_ = nullptr;
    std::vector<Entries> bases_; ///< In order of preference. Those in one group are equals.
    std::function<Source(const std::string&)> findById_;
    std::unordered_map<std::string, Match> matches_;
    std::unordered_map<const Entry*, Use> uses_;
};

} // namespace cebag::datasets
