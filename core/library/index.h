#pragma once

#include "core/library/library.h"

#include <filesystem>
#include <functional>
#include <memory>

namespace cebag {

inline constexpr std::size_t passageLimit = 1'000'000;

struct IndexProgress {
    std::size_t done = 0;
    std::size_t total = 0;
    bool embedding = false; ///< It counts passages; before that, files.

    /// "Indexing passage 300 of 2310".
    std::string describe() const;
};

struct IndexOptions {
    std::filesystem::path folder; ///< Where indexes are kept, which only its owner may read.
    std::string weights;          ///< A digest of the sentence model's.
    /// Called only if there are new passages, so that a model need not be loaded before.
    std::function<Services&()> embedder;
    std::function<void(const IndexProgress&)> onProgress;
    std::stop_token stop;
    std::shared_ptr<const Library> earlier; ///< Returned as it is, if no file has changed since.
};

/// Brings the index of a folder, zip or file up to date, and reads it. Only files that have changed
/// are read, only passages that are new are embedded, and what is finished outlasts a stop or a
/// crash. A bad file is skipped; a missing root is an Error.
std::shared_ptr<const Library> openLibrary(const std::filesystem::path& root,
                                           const IndexOptions& options);

} // namespace cebag
