#include "plugins/datasets/place.h"

#include "core/tables/table.h"
#include "plugins/datasets/names.h"

#include <format>

namespace cebag::datasets {

namespace fs = std::filesystem;

Place::Place(const fs::path& path) : folder_(&at(path)) {
    if (!folder_->isFolder()) {
        list_ = folder_;
        folder_ = &list_->parent();
        return;
    }
    // The depth is limited because a link may lead back to its own folder.
    for (int depth = 0; depth < 3; ++depth) {
        const Entries entries = folder_->visible();
        if (entries.size() != 1 || !entries.front()->isFolder() || entries.front()->isZip()) {
            break;
        }
        folder_ = entries.front();
    }
}

Entry& Place::at(const fs::path& path) const {
    std::error_code empty;
    const fs::path whole = fs::absolute(path, empty).lexically_normal();
    Entry* entry = top_->child(whole.root_path().string());
    for (const fs::path& name : whole.relative_path()) {
        if (entry != nullptr && !name.empty()) {
            entry = entry->child(name.string());
        }
    }
    if (entry == nullptr) {
        throw Error(std::format("There is no file or folder '{}'.", path.string()),
                    "Check the path, and that you have permission to read it.");
    }
    return *entry;
}

Entries tablesIn(Entry& folder) {
    Entries entries = folder.visible();
    std::erase_if(entries, [](const Entry* entry) {
        return entry->isFolder() || !isNamedTable(entry->name());
    });
    return entries;
}

Entries imageFoldersIn(Entry& folder) {
    Entries entries = folder.visible();
    std::erase_if(entries, [](const Entry* entry) {
        if (!entry->isFolder()) {
            return true;
        }
        const std::string name =
            plain(entry->isZip() ? entry->path().stem().string() : entry->name());
        return name != "img" && name != "image" && !name.ends_with("imgs") &&
               !name.ends_with("images") && !name.ends_with("imagefolder");
    });
    return entries;
}

} // namespace cebag::datasets
