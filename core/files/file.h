#pragma once

#include "core/domain/error.h"
#include "core/domain/image_source.h"

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

/// Files as users have them: in folders and in zips. A zip is read in place and never unpacked, so
/// no copy of a patient's data is left anywhere. Every function throws an Error that names the
/// file, and may be called from any thread.
namespace cebag {

class Contents;
class ZipMember;

class File {
public:
    /// A plain file, which need not exist yet.
    explicit File(std::filesystem::path path);
    File(std::filesystem::path path, std::shared_ptr<const ZipMember> member);

    /// It passes through a zip as through a folder: "study.zip/DICOM/IM1".
    const std::filesystem::path& path() const { return path_; }
    bool isInZip() const { return member_ != nullptr; }

    /// The whole file, unless it is over `limit` bytes.
    std::string read(std::uintmax_t limit) const;
    /// Its first bytes; fewer if it is shorter.
    std::string readStart(std::size_t bytes) const;
    /// For reading parts of it; see contents.h.
    std::unique_ptr<Contents> open() const;

    Source image() const;

private:
    std::filesystem::path path_;
    std::shared_ptr<const ZipMember> member_;
};

/// The file at a path that may pass through zips. If there is none, reading it says so.
File fileAt(const std::filesystem::path& path);

/// Whether its name ends in .zip, in any letter case.
bool isNamedZip(const std::filesystem::path& path);

/// The innermost zip that a path passes through.
std::optional<std::filesystem::path> zipAbove(const std::filesystem::path& path);

/// Whether it is a name that file managers leave behind, such as __MACOSX or Thumbs.db.
bool isLitter(std::string_view name);

/// Lists a zip's files, in its order, from its directory alone. It refuses a zip that names a path
/// outside itself, expands to over 1 GB and 100 times its size, has over a million entries, or
/// lies within two others.
std::vector<File> filesInZip(const File& zip);

/// Told of a folder or zip that could not be listed.
using OnUnreadable = std::function<void(const std::filesystem::path&, const Error&)>;

/// Visits a file, or all those in a zip or a folder's tree, with the zips among them opened. Each
/// folder's entries come in order of name, links are followed, and no folder is visited twice.
/// Litter is passed over.
void forEachFile(const std::filesystem::path& root, const std::function<void(const File&)>& onFile,
                 const OnUnreadable& onUnreadable, const std::stop_token& stop);

} // namespace cebag
