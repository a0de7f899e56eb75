#pragma once

#include "plugins/datasets/entry.h"

namespace cebag::datasets {

/// What the user pointed at: a list file, a folder or a zip.
class Place {
public:
    /// Throws if there is nothing there, or a zip that is refused.
    explicit Place(const std::filesystem::path& path);

    /// The file that was given; null for a folder or a zip.
    Entry* list() const { return list_; }
    /// The list's folder, or else the one given, less any that do nothing but wrap it.
    Entry& folder() const { return *folder_; }

    Entry& top() const { return *top_; }
    /// Anything else, in the same tree. Throws if it is not there.
    Entry& at(const std::filesystem::path& path) const;

private:
    std::unique_ptr<Entry> top_ = std::make_unique<Entry>();
    Entry* list_ = nullptr;
    Entry* folder_;
};

Entries tablesIn(Entry& folder);

/// Its folders and zips that are called "images" or the like.
Entries imageFoldersIn(Entry& folder);

} // namespace cebag::datasets
