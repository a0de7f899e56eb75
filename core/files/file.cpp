#include "core/files/file.h"

#include "core/domain/bytes.h"
#include "core/files/zip.h"

#include <QString>

#include <algorithm>
#include <format>
#include <set>

namespace cebag {

namespace fs = std::filesystem;

bool isLitter(std::string_view name) {
    return name.starts_with("._") || name == "__MACOSX" || name == ".DS_Store" ||
           name == "Thumbs.db" || name == "desktop.ini";
}

std::optional<fs::path> zipAbove(const fs::path& path) {
    std::error_code absent;
    for (fs::path above = path.parent_path(); above.has_relative_path();
         above = above.parent_path()) {
        if (isNamedZip(above) && !fs::is_directory(above, absent)) {
            return above;
        }
    }
    return std::nullopt;
}

namespace {

/// Empty unless `folder` is one within a zip.
std::vector<File> filesBelow(const fs::path& folder) {
    const std::optional<fs::path> zip = zipAbove(folder);
    if (!zip) {
        return {};
    }
    const auto start = (folder / "").lexically_normal().native();
    std::vector<File> files = filesInZip(fileAt(*zip));
    std::erase_if(files, [&](const File& file) {
        return !file.path().lexically_normal().native().starts_with(start);
    });
    return files;
}

class Walk {
public:
    Walk(const std::function<void(const File&)>& onFile, const OnUnreadable& onUnreadable,
         std::stop_token stop)
        : onFile_(&onFile), onUnreadable_(&onUnreadable), stop_(std::move(stop)) {}

    void visitFile(const File& file) {
        throwIfStopped(stop_);
        if (!isNamedZip(file.path())) {
            (*onFile_)(file);
            return;
        }
        const Result<std::vector<File>> members = attempt([&] { return filesInZip(file); });
        if (!members.ok()) {
            (*onUnreadable_)(file.path(), members.error());
            return;
        }
        visitMembers(members.value());
    }

    void visitMembers(const std::vector<File>& members) {
        for (const File& member : members) {
            if (!isLitter(member.path().filename().string())) {
                visitFile(member);
            }
        }
    }

    void visitFolder(const fs::path& folder) {
        std::error_code failure;
        if (!visited_.insert(fs::canonical(folder, failure)).second && !failure) {
            return;
        }
        std::vector<fs::directory_entry> entries;
        for (fs::directory_iterator entry(folder, failure), end; !failure && entry != end;
             entry.increment(failure)) {
            entries.push_back(*entry);
        }
        if (failure) {
            (*onUnreadable_)(folder, Error(std::format("{} cannot be read: {}.", folder.string(),
                                                       failure.message()),
                                           "Check that you have permission to read it."));
        }
        std::ranges::sort(entries, {}, [](const fs::directory_entry& entry) -> const auto& {
            return entry.path().native();
        });
        for (const fs::directory_entry& entry : entries) {
            if (isLitter(entry.path().filename().string())) {
                continue;
            }
            if (entry.is_directory(failure)) {
                visitFolder(entry.path());
            } else if (entry.is_regular_file(failure)) {
                visitFile(File(entry.path()));
            } else {
                // Reading a pipe would wait for ever.
                (*onUnreadable_)(entry.path(),
                                 Error(std::format("{} is a broken link, or is not a file.",
                                                   entry.path().string()),
                                       "Check what it should lead to."));
            }
        }
    }

private:
    const std::function<void(const File&)>* onFile_;
    const OnUnreadable* onUnreadable_;
    std::stop_token stop_;
    std::set<fs::path> visited_;
};

} // namespace

File::File(fs::path path) : path_(std::move(path)) {}

File::File(fs::path path, std::shared_ptr<const ZipMember> member)
    : path_(std::move(path)), member_(std::move(member)) {}

std::string File::read(std::uintmax_t limit) const {
    if (!member_) {
        return readFile(path_, limit);
    }
    checkFileSize(path_, member_->size(), limit);
    return member_->inflate(member_->size());
}

std::string File::readStart(std::size_t bytes) const {
    if (member_) {
        return member_->inflate(bytes);
    }
    return readFileStart(path_, bytes);
}

bool isNamedZip(const fs::path& path) {
    return QString::fromStdString(path.extension().string()).compare(".zip", Qt::CaseInsensitive) ==
           0;
}

File fileAt(const fs::path& path) {
    const std::optional<fs::path> zip = zipAbove(path);
    if (!zip) {
        return File(path);
    }
    const fs::path wanted = path.lexically_normal();
    for (const File& member : filesInZip(fileAt(*zip))) {
        if (member.path().lexically_normal() == wanted) {
            return member;
        }
    }
    throw Error(
        std::format("{} has no file {}.", zip->string(), path.lexically_relative(*zip).string()),
        "Check the name.");
}

void forEachFile(const fs::path& root, const std::function<void(const File&)>& onFile,
                 const OnUnreadable& onUnreadable, const std::stop_token& stop) {
    Walk walk(onFile, onUnreadable, stop);
    std::error_code absent;
    if (fs::is_directory(root, absent)) {
        walk.visitFolder(root);
    } else if (const std::vector<File> files = filesBelow(root); !files.empty()) {
        walk.visitMembers(files);
    } else {
        walk.visitFile(fileAt(root));
    }
}

} // namespace cebag
