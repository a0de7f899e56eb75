#include "core/hub/cache.h"

#include "core/domain/bytes.h"

#include <QDir>
#include <QRegularExpression>
#include <QSaveFile>

#include <nlohmann/json.hpp>

#include <algorithm>
#include <format>
#include <fstream>
#include <set>

namespace cebag::hub {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

fs::path repoFolder(const Settings& settings, const Repo& repo) {
    return settings.cache /
           QString::fromStdString(repo.noun() + "s/" + repo.id).replace('/', "--").toStdString();
}

fs::path inside(const fs::path& folder, const std::string& utf8Name) {
    return folder / std::u8string(utf8Name.begin(), utf8Name.end());
}

bool isFile(const fs::path& path) {
    std::error_code ignored;
    return fs::is_regular_file(path, ignored);
}

bool hasSize(const fs::path& path, std::uintmax_t size) {
    return isFile(path) && sizeOnDisk(path) == size;
}

void makeFolder(const fs::path& path) {
    std::error_code failure;
    fs::create_directories(path, failure);
    if (failure) {
        throw writeError(path, failure.message());
    }
}

void writeAtomically(const fs::path& path, const std::string& bytes) {
    makeFolder(path.parent_path());
    QSaveFile file(QString::fromStdU16String(path.u16string()));
    if (!file.open(QIODevice::WriteOnly) || file.write(bytes.data(), std::ssize(bytes)) < 0 ||
        !file.commit()) {
        throw writeError(path, file.errorString().toStdString());
    }
}

/// The names and sizes in a recorded listing. Empty if it is absent or not understood.
std::vector<RepoFile> readTree(const fs::path& path) {
    try {
        const json tree = json::parse(std::ifstream(path));
        std::vector<RepoFile> files;
        if (tree.at("format_version") == 1) {
            for (const auto& [name, entry] : tree.at("files").items()) {
                files.push_back({name, entry.at("size").get<std::uintmax_t>()});
            }
        }
        return files;
    } catch (const std::exception&) {
        return {};
    }
}

/// Whether the folder has the weights called `name`, as one file or as an index and its shards.
bool hasWeights(const fs::path& folder, const std::string& name) {
    if (isFile(folder / name)) {
        return true;
    }
    try {
        const json index = json::parse(std::ifstream(folder / (name + ".index.json")));
        std::set<std::string> names;
        for (const json& shard : index.at("weight_map")) {
            names.insert(shard.get<std::string>());
        }
        return !names.empty() && std::ranges::all_of(names, [&](const std::string& shard) {
            return isPlainName(shard) && isFile(inside(folder, shard));
        });
    } catch (const std::exception&) {
        return false;
    }
}

/// For a snapshot with no recorded listing: whether it has what every model of its kind has.
bool looksComplete(const fs::path& folder) {
    const auto has = [&](const char* name) { return isFile(folder / name); };
    const json config = json::parse(std::ifstream(folder / configName), nullptr, false);
    return config.is_object() &&
           (has("tokenizer.json") || has("tokenizer.model") || has("spm.model") ||
            (has("vocab.json") && has("merges.txt"))) &&
           (!config.contains("vision_config") || has("preprocessor_config.json") ||
            has("processor_config.json")) &&
           (hasWeights(folder, "model.safetensors") || hasWeights(folder, "pytorch_model.bin"));
}

/// For a dataset with no recorded listing. Its reader reports what it then finds missing.
std::vector<RepoFile> filesIn(const fs::path& folder) {
    std::vector<RepoFile> files;
    std::error_code absent;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder, absent)) {
        files.push_back(
            {entry.path().lexically_relative(folder).generic_string(), sizeOnDisk(entry)});
    }
    return files;
}

} // namespace

Error writeError(const fs::path& path, const std::string& reason) {
    return {std::format("{} cannot be written: {}.", path.string(), reason),
            "Check that the disk has room and that you may write there, or set HF_HUB_CACHE to "
            "another folder."};
}

std::uintmax_t sizeOnDisk(const fs::path& path) {
    std::error_code failure;
    const std::uintmax_t size = fs::file_size(path, failure);
    return failure ? 0 : size;
}

Snapshot::Snapshot(const Settings& settings, const Repo& repo, std::string commit)
    : repo_(repoFolder(settings, repo)),
      kind_(repo.kind),
      commit_(std::move(commit)),
      symlinks_(settings.symlinks) {}

fs::path Snapshot::folder() const {
    return repo_ / "snapshots" / commit_;
}

fs::path Snapshot::blob(const RepoFile& file) const {
    return repo_ / "blobs" / file.hash();
}

fs::path Snapshot::partialBlob(const RepoFile& file) const {
    return blob(file) += ".incomplete";
}

fs::path Snapshot::treeFile() const {
    return repo_ / "trees" / (commit_ + ".json");
}

fs::path Snapshot::lockFolder() const {
    return repo_.parent_path() / ".locks" / repo_.filename();
}

bool Snapshot::has(const RepoFile& file) const {
    return hasSize(inside(folder(), file.name), file.size);
}

bool Snapshot::hasBlob(const RepoFile& file) const {
    return hasSize(blob(file), file.size);
}

bool Snapshot::isComplete() const {
    std::vector<RepoFile> files = selectFiles(readTree(treeFile()), kind_);
    if (kind_ == Kind::Dataset) {
        if (files.empty()) {
            files = selectFiles(filesIn(folder()), kind_);
        }
        return !files.empty() && std::ranges::all_of(files, [&](const RepoFile& file) {
            return has(file) || file.name == cardName;
        });
    }
    if (files.empty()) {
        return looksComplete(folder());
    }
    // Python users commonly ask for *.json and the weights alone, so the rest is not required.
    return files.front().name == configName && isWeights(files.back().name) &&
           std::ranges::all_of(files, [&](const RepoFile& file) {
               return has(file) || !(file.name.ends_with(".json") || isWeights(file.name));
           });
}

void Snapshot::requireSpace(std::uintmax_t bytes) const {
    const fs::path cache = repo_.parent_path();
    makeFolder(cache);
    // A disk that cannot tell reports the largest number, and so passes.
    std::error_code ignored;
    const std::uintmax_t available = fs::space(cache, ignored).available;
    if (available < bytes) {
        throw Error(std::format("The download needs {}, but the disk that holds {} has {} free.",
                                formatBytes(bytes), cache.string(), formatBytes(available)),
                    "Free some space, or set HF_HUB_CACHE to a folder on a larger disk.");
    }
}

void Snapshot::create(const std::vector<RepoFile>& files) const {
    makeFolder(folder());
    makeFolder(repo_ / "blobs");
    makeFolder(lockFolder());
    // Backup programs skip a folder that has this file.
    if (const fs::path tag = repo_.parent_path() / "CACHEDIR.TAG"; !isFile(tag)) {
        writeAtomically(tag, "Signature: 8a477f597d28d172789f06886806bc55\n");
    }
    if (!readTree(treeFile()).empty()) {
        return;
    }
    json entries;
    for (const RepoFile& file : files) {
        json& entry = entries[file.name] = {{"size", file.size}, {"blob_id", file.gitSha1}};
        if (!file.lfsSha256.empty()) {
            entry["lfs_sha256"] = file.lfsSha256;
            entry["lfs_size"] = file.size;
        }
        if (!file.xetHash.empty()) {
            entry["xet_hash"] = file.xetHash;
        }
    }
    writeAtomically(treeFile(), json{{"format_version", 1}, {"files", entries}}.dump(1));
}

FileLock Snapshot::lock(const RepoFile& file, const std::stop_token& stop) const {
    return {lockFolder() / (file.hash() + ".lock"), stop};
}

void Snapshot::add(const RepoFile& file) const {
    const fs::path path = inside(folder(), file.name);
    makeFolder(path.parent_path());
    std::error_code failure;
    fs::remove(path, failure);
    if (symlinks_) {
        fs::create_symlink(blob(file).lexically_relative(path.parent_path()), path, failure);
    }
    // Windows allows symbolic links only in developer mode. Moving the blob would not do, since
    // other snapshots may point to it.
    if (!symlinks_ || failure) {
        fs::create_hard_link(fs::canonical(blob(file), failure), path, failure);
    }
    if (failure) {
        throw Error(
            std::format("The link {} cannot be made: {}.", path.string(), failure.message()),
            "Set HF_HUB_CACHE to a folder that you may write to, on a disk that supports "
            "links, which FAT and exFAT do not.");
    }
}

void Snapshot::publish() const {
    writeAtomically(repo_ / "refs" / "main", commit_);
}

bool isModelId(const std::string& text) {
    // "--" stands for the slash in the cache, so it would make two ids share a folder.
    static const QRegularExpression form(
        R"(\A(?!.*(--|\.\.|\.git\z))(\w([\w.-]{0,94}\w)?/)?\w([\w.-]{0,94}\w)?\z)");
    return form.match(QString::fromStdString(text)).hasMatch();
}

std::optional<fs::path> findCached(const Settings& settings, const std::string& id, Kind kind) {
    if (!isModelId(id)) {
        return std::nullopt;
    }
    std::string commit;
    std::ifstream(repoFolder(settings, {id, kind}) / "refs" / "main") >> commit;
    if (!isHex(commit, 40)) {
        return std::nullopt;
    }
    const Snapshot snapshot(settings, {id, kind}, commit);
    return snapshot.isComplete() ? std::optional(snapshot.folder()) : std::nullopt;
}

std::vector<std::string> cachedModels(const Settings& settings) {
    const QString prefix = "models--";
    std::vector<std::string> ids;
    for (const QString& name : QDir(settings.cache).entryList({prefix + '*'}, QDir::Dirs)) {
        std::string id = name.sliced(prefix.size()).replace("--", "/").toStdString();
        if (findCached(settings, id)) {
            ids.push_back(std::move(id));
        }
    }
    std::ranges::sort(ids);
    return ids;
}

} // namespace cebag::hub
