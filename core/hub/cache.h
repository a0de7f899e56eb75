#pragma once

#include "core/domain/error.h"
#include "core/hub/file_lock.h"
#include "core/hub/repo.h"
#include "core/hub/selection.h"

#include <filesystem>
#include <stop_token>
#include <string>
#include <vector>

namespace cebag::hub {

Error writeError(const std::filesystem::path& path, const std::string& reason);

/// Zero if there is no such file.
std::uintmax_t sizeOnDisk(const std::filesystem::path& path);

/// One commit of one repository in the cache, laid out as the Python client does it. The id, the
/// commit and the files' names and hashes become paths, so they must have been validated.
class Snapshot {
public:
    Snapshot(const Settings& settings, const Repo& repo, std::string commit);

    std::filesystem::path folder() const;
    std::filesystem::path blob(const RepoFile& file) const;
    std::filesystem::path partialBlob(const RepoFile& file) const;

    bool has(const RepoFile& file) const;
    /// Whether the content is in the cache, perhaps from another commit.
    bool hasBlob(const RepoFile& file) const;
    bool isComplete() const;

    /// Throws unless the disk can take that many more bytes.
    void requireSpace(std::uintmax_t bytes) const;
    /// Makes the folders, and records all the commit's files so that readers can tell what is
    /// missing.
    void create(const std::vector<RepoFile>& files) const;
    /// To be held while writing the file's blob and calling add().
    FileLock lock(const RepoFile& file, const std::stop_token& stop) const;
    /// Puts a file whose blob is in the cache into the snapshot's folder.
    void add(const RepoFile& file) const;
    /// Makes this the commit that readers of the main revision get.
    void publish() const;

private:
    std::filesystem::path treeFile() const;
    std::filesystem::path lockFolder() const;

    std::filesystem::path repo_;
    Kind kind_;
    std::string commit_;
    bool symlinks_;
};

} // namespace cebag::hub
