#include "plugins/datasets/image_finder.h"

#include "core/identity/ids.h"
#include "plugins/datasets/names.h"

#include <algorithm>
#include <format>
#include <ranges>
#include <span>

namespace cebag::datasets {

namespace {

using Parts = std::span<const std::string>;

/// With either kind of slash, and without the quotation marks of Explorer's "Copy as path".
std::string withSlashes(std::string name) {
    if (name.size() > 2 && name.starts_with('"') && name.ends_with('"')) {
        name = name.substr(1, name.size() - 2);
    }
    std::ranges::replace(name, '\\', '/');
    return name.starts_with("file://") ? name.substr(7) : name;
}

std::vector<std::string> partsOf(const std::string& path) {
    std::vector<std::string> parts;
    for (const auto range : std::views::split(path, '/')) {
        if (const std::string_view part(range.begin(), range.end()); !part.empty() && part != ".") {
            parts.emplace_back(part);
        }
    }
    return parts;
}

/// From a root, a drive, a home folder or a web address: its start may be another machine's.
bool isRooted(const std::string& path) {
    return path.starts_with('/') || path.starts_with("~/") || path.find(":/") != std::string::npos;
}

Entries walk(Entries entries, Parts parts) {
    for (const std::string& part : parts) {
        Entries next;
        for (Entry* folder : entries) {
            std::ranges::copy(folder->resembling(part), std::back_inserter(next));
        }
        entries = std::move(next);
    }
    return entries;
}

} // namespace

ImageFinder::ImageFinder(const Place& place, Entry& home, const DatasetOptions& options)
    : top_(&place.top()), home_(&home), findById_(options.findById) {
    if (!options.images.empty()) {
        chosen_ = &place.at(options.images);
    }
    for (Entry* base : {chosen_, home_}) {
        if (base == nullptr) {
            continue;
        }
        // A zip beside its unpacked copy is no ambiguity.
        Entries folders;
        Entries zips;
        for (Entry* entry : imageFoldersIn(*base)) {
            (entry->isZip() ? zips : folders).push_back(entry);
        }
        bases_.insert(bases_.end(), {Entries{base}, folders, zips});
    }
    std::erase(bases_, Entries());
}

ImageFinder::Match ImageFinder::search(const std::string& name) const {
    const std::string path = withSlashes(name);
    const std::vector<std::string> names = partsOf(path);
    const Parts parts = names;
    const bool rooted = isRooted(path);
    if (Entry* root =
            rooted ? top_->child(std::filesystem::path(path).root_path().string()) : nullptr) {
        if (Entries found = walk({root}, parts.subspan(path.starts_with('/') ? 0 : 1));
            !found.empty()) {
            return {.entries = std::move(found)};
        }
    }
    for (const Entries& bases : bases_) {
        for (std::size_t skipped = 0; skipped < parts.size(); ++skipped) {
            // Otherwise "patient2/1.png" would be taken for any "1.png".
            const bool leadsHere = skipped == 0 || rooted || bases.front() == chosen_ ||
                                   folded(parts[skipped - 1]) == folded(bases.front()->name());
            const Entries folders =
                leadsHere ? walk(bases, parts.subspan(skipped, parts.size() - skipped - 1))
                          : Entries();
            if (Entries found = walk(folders, parts.last(1)); !found.empty()) {
                return {.entries = std::move(found), .shortened = skipped > 0};
            }
            if (!folders.empty()) {
                break; // Its folder is here, so a file of that name elsewhere is another.
            }
        }
    }
    return {};
}

void ImageFinder::add(const std::string& name) {
    const auto [entry, isNew] = matches_.try_emplace(name);
    Match& match = entry->second;
    if (isNew && findById_) {
        match.known = findById_(name);
    }
    if (!isNew || match.known) {
        return;
    }
    match = search(name);
    if (match.shortened && match.entries.size() == 1) {
        std::vector<std::string>& names = uses_[match.entries.front()].shortenedNames;
        const auto folderOf = [](const std::string& whole) {
            const std::string path = folded(withSlashes(whole));
            return path.substr(0, path.rfind('/'));
        };
        if (names.empty() || (names.size() == 1 && folderOf(names.front()) != folderOf(name))) {
            names.push_back(name);
        }
    }
}

std::string ImageFinder::shown(const Entry& entry) const {
    return entry.path().lexically_proximate(home_->path()).generic_string();
}

Result<Source> ImageFinder::sourceOf(const std::string& name) {
    const Match& match = matches_.at(name);
    if (match.known) {
        return match.known;
    }
    if (match.entries.empty()) {
        return isImageId(name)
                   ? Error(std::format("Its image '{}' is not known on this machine.", name),
                           "Point at the folder that holds it.")
                   : Error(std::format("Its image '{}' is missing.", name), "");
    }
    if (match.entries.size() > 1) {
        std::vector<std::string> paths;
        std::ranges::transform(match.entries, std::back_inserter(paths),
                               [this](const Entry* entry) { return shown(*entry); });
        std::ranges::sort(paths);
        return Error(std::format("Its image '{}' could be any of {}.", name, quotedList(paths)),
                     "Give the exact name.");
    }
    const Entry& entry = *match.entries.front();
    if (entry.isFolder()) {
        return Error(std::format("Its image '{}' is a folder or a zip.", name),
                     "Name a file in it.");
    }
    Use& use = uses_[&entry];
    if (match.shortened && use.shortenedNames.size() > 1) {
        return Error(std::format("Its image '{}' is missing, and '{}' could be either of {}.", name,
                                 shown(entry), quotedList(use.shortenedNames)),
                     "Keep such files in their own folders.");
    }
    if (!use.source) {
        use.source = entry.file().image();
    }
    return use.source;
}

} // namespace cebag::datasets
