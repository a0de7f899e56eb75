#include "plugins/datasets/entry.h"

#include "core/domain/recent.h"
#include "plugins/datasets/names.h"

#include <algorithm>
#include <array>
#include <mutex>
#include <unordered_map>

namespace cebag::datasets {

namespace fs = std::filesystem;

namespace {

/// Asking for a few names spares the listing of a large folder; listing spares asking for many.
constexpr std::size_t namesAskedSingly = 16;

bool isHidden(const std::string& name) {
    return name.starts_with('.') || name.starts_with("~$") || isLitter(name);
}

bool mayBeLeftOut(std::string_view extension) {
    constexpr std::array usual{".png", ".jpg",   ".jpeg", ".tif", ".tiff",
                               ".dcm", ".dicom", ".ima",  ".zip"};
    return std::ranges::count(usual, extension) > 0;
}

/// Every reader in turn looks at a zip that is opened, so the last one's list is kept.
std::shared_ptr<const std::vector<File>> membersOf(const File& zip) {
    using Members = std::shared_ptr<const std::vector<File>>;
    using Version = std::pair<fs::path, std::string>;
    const Version version{zip.path(), stampOf(zip.path())};
    static std::mutex mutex;
    static Recent<Version, Members> last(0);
    const std::scoped_lock lock(mutex);
    if (const std::optional<Members> known = last.find(version)) {
        return *known;
    }
    Members members = std::make_shared<const std::vector<File>>(filesInZip(zip));
    if (!version.second.empty()) {
        last.add(version, members, 1);
    }
    return members;
}

} // namespace

struct Entry::Contents {
    fs::path path;
    bool inZip = false;
    bool listed = false;
    bool unlistable = false; ///< Such as a home folder that others may only pass through.
    std::unordered_map<std::string, Entry> byName;
    std::unordered_multimap<std::string, Entry*> byFoldedName;
    std::unordered_multimap<std::string, Entry*> byFoldedStem;
    std::optional<Entry*> wrapper; ///< Once it is known; null for none.
};

Entry::Entry() : parent_(this), contents_(std::make_unique<Contents>()) {
    contents_->listed = contents_->unlistable = true;
}

Entry::Entry(Entry& parent, std::string name, bool isFolder, std::optional<File> member)
    : parent_(&parent),
      name_(std::move(name)),
      member_(std::move(member)),
      isZip_(!isFolder && isNamedZip(name_)) {
    if (isFolder || isZip_) {
        contents_ = std::make_unique<Contents>(parent.contents_->path / name_);
        contents_->inZip = isZip_ || parent.contents_->inZip;
        contents_->listed = isFolder && contents_->inZip;
    }
}

Entry::~Entry() = default;

fs::path Entry::path() const {
    return parent_->contents_->path / name_;
}

File Entry::file() const {
    return member_ ? *member_ : File(path());
}

Entry& Entry::add(const std::string& name, bool isFolder, const std::optional<File>& member) {
    return contents_->byName.try_emplace(name, *this, name, isFolder, member).first->second;
}

void Entry::listZip() {
    const auto members = membersOf(file());
    const std::size_t prefix = contents_->path.generic_string().size() + 1;
    for (const File& member : *members) {
        const std::string inner = member.path().generic_string().substr(prefix);
        Entry* folder = this;
        std::size_t start = 0;
        for (std::size_t end = inner.find('/'); end != std::string::npos && folder->isFolder();
             start = end + 1, end = inner.find('/', start)) {
            folder = &folder->add(inner.substr(start, end - start), true);
        }
        if (folder->isFolder()) {
            folder->add(inner.substr(start), false, member);
        }
    }
}

void Entry::list() {
    if (contents_->listed) {
        return;
    }
    if (isZip_) {
        listZip();
    } else {
        std::error_code failure;
        for (fs::directory_iterator entry(contents_->path, failure), end; !failure && entry != end;
             entry.increment(failure)) {
            std::error_code brokenLink;
            if (const bool folder = entry->is_directory(brokenLink);
                folder || entry->is_regular_file(brokenLink)) {
                add(entry->path().filename().string(), folder);
            }
        }
        contents_->unlistable = static_cast<bool>(failure);
    }
    contents_->listed = true;
}

Entries Entry::visible() {
    Entries entries;
    if (isFolder()) {
        list();
        for (auto& [name, entry] : contents_->byName) {
            if (!isHidden(name)) {
                entries.push_back(&entry);
            }
        }
    }
    std::ranges::sort(entries, {}, &Entry::name);
    return entries;
}

Entry* Entry::child(const std::string& name) {
    if (!isFolder()) {
        return nullptr;
    }
    if (isZip_ || contents_->byName.size() >= namesAskedSingly) {
        list();
    }
    if (const auto known = contents_->byName.find(name); known != contents_->byName.end()) {
        return &known->second;
    }
    if (contents_->listed && !contents_->unlistable) {
        return nullptr;
    }
    std::error_code absent;
    const fs::file_status status = fs::status(contents_->path / name, absent);
    return is_directory(status) || is_regular_file(status) ? &add(name, is_directory(status))
                                                           : nullptr;
}

Entries Entry::inexactly(const std::string& name) {
    list();
    if (contents_->byFoldedName.empty()) {
        for (auto& [exact, entry] : contents_->byName) {
            const std::string key = folded(exact);
            const std::size_t dot = std::min(key.size(), key.rfind('.'));
            contents_->byFoldedName.emplace(key, &entry);
            if (mayBeLeftOut(std::string_view(key).substr(dot))) {
                contents_->byFoldedStem.emplace(key.substr(0, dot), &entry);
            }
        }
    }
    const std::string key = folded(name);
    auto [match, end] = contents_->byFoldedName.equal_range(key);
    if (match == end) {
        std::tie(match, end) = contents_->byFoldedStem.equal_range(key);
    }
    Entries found;
    std::transform(match, end, std::back_inserter(found),
                   [](const auto& pair) { return pair.second; });
    return found;
}

Entries Entry::resembling(const std::string& name) {
    if (!isFolder()) {
        return {};
    }
    if (Entry* exact = name == ".." ? parent_ : child(name)) {
        return {exact};
    }
    Entries found = inexactly(name);
    if (!found.empty() || !isZip_) {
        return found;
    }
    if (!contents_->wrapper) {
        const Entries all = visible();
        contents_->wrapper = all.size() == 1 ? all.front() : nullptr;
    }
    Entry* wrapper = contents_->wrapper.value_or(nullptr);
    return wrapper == nullptr ? found : wrapper->resembling(name);
}

} // namespace cebag::datasets
