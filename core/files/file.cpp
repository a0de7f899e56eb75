#include "core/files/file.h"

#include "core/domain/bytes.h"
#include "core/files/zip.h"

#include <QString>

#include <algorithm>
#include <format>
#include <set>

namespace cebag {

namespace fs = std::filesystem;

namespace {

bool isLitter(const fs::path& name) {
    const std::string text = name.string();
    return text.starts_with("._") || text == "__MACOSX" || text == ".DS_Store" || text == "Thumbs.db" ||
           text == "desktop.ini";
}

class Walk {
public:
    Walk(const std::function<void(const File&)>& onFile, const OnUnreadable& onUnreadable, std::stop_token stop)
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
        for (const File& member : members.value()) {
            if (!isLitter(member.path().filename())) {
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
        for (fs::directory_iterator entry(folder, failure), end; !failure && entry != end; entry.increment(failure)) {
            entries.push_back(*entry);
        }
        if (failure) {
            (*onUnreadable_)(folder, Error(std::format("{} cannot be read: {}.", folder.string(), failure.message()),
                                           "Check that you have permission to read it."));
        }
        std::ranges::sort(entries, {}, [](const fs::directory_entry& entry) -> const auto& { return entry.path().native(); });
        for (const fs::directory_entry& entry : entries) {
            if (isLitter(entry.path().filename())) {
                continue;
            }
            if (entry.is_directory(failure)) {
                visitFolder(entry.path());
            } else if (entry.is_regular_file(failure)) {
                visitFile(File(entry.path()));
            } else {
                // Reading a pipe would wait for ever.
                (*onUnreadable_)(entry.path(), Error(std::format("{} is a broken link, or is not a file.", entry.path().string()),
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

Source File::image() const {
    if (!member_) {
        return imageFile(path_);
    }
    return std::make_shared<const ImageSource>(
        ImageSource{path_.string(), [file = *this] { return file.read(imageFileLimit); }});
}

bool isNamedZip(const fs::path& path) {
    return QString::fromStdString(path.extension().string()).compare(".zip", Qt::CaseInsensitive) == 0;
}

File fileAt(const fs::path& path) {
    std::error_code absent;
    if (!fs::exists(path, absent)) {
        for (fs::path above = path.parent_path(); above.has_relative_path(); above = above.parent_path()) {
            if (!isNamedZip(above) || fs::is_directory(above, absent)) {
                continue;
            }
            for (const File& member : filesInZip(fileAt(above))) {
                if (member.path() == path) {
                    return member;
                }
            }
            throw Error(std::format("{} has no file {}.", above.string(), path.lexically_relative(above).string()),
                        "Check the name.");
        }
    }
    return File(path);
}

void forEachFile(const fs::path& root, const std::function<void(const File&)>& onFile,
                 const OnUnreadable& onUnreadable, const std::stop_token& stop) {
    Walk walk(onFile, onUnreadable, stop);
    std::error_code absent;
    if (fs::is_directory(root, absent)) {
        walk.visitFolder(root);
    } else {
        walk.visitFile(fileAt(root));
    }
}

} // namespace cebag
