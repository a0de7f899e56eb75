#include "core/files/zip.h"

#include "core/domain/bytes.h"
#include "core/domain/recent.h"
#include "core/files/file.h"

#include <QBuffer>
#include <QFile>
#include <QRegularExpression>

#include <quazip/quazip.h>

#include <algorithm>
#include <atomic>
#include <format>
#include <limits>
#include <mutex>

namespace cebag {

namespace {

constexpr std::uintmax_t gigabyte = 1'000'000'000;
constexpr std::uintmax_t expansionLimit = 100;
constexpr int entryLimit = 1'000'000;

struct Archive {
    std::filesystem::path path;
    std::optional<QByteArray> bytes; ///< Of one that lies within another.

    Error damaged() const {
        return {std::format("{} is not a zip, or is cut short or damaged.", path.string()),
                "Copy or download it again."};
    }
};

/// Each read opens the zip anew, which is cheap, so threads share nothing and no file stays open.
class OpenZip {
public:
    explicit OpenZip(const Archive& archive) : file_(archive.path) {
        buffer_.setData(archive.bytes.value_or(QByteArray()));
        zip_.setIoDevice(archive.bytes ? static_cast<QIODevice*>(&buffer_) : &file_);
        if (!zip_.open(QuaZip::mdUnzip)) {
            throw archive.damaged();
        }
    }

    QuaZip& zip() { return zip_; }
    std::uintmax_t size() { return static_cast<std::uintmax_t>(zip_.getIoDevice()->size()); }

private:
    QFile file_;
    QBuffer buffer_;
    QuaZip zip_;
};

/// Some zips made on Windows part their folders with backslashes.
QString nameOf(const QuaZipFileInfo64& info) {
    return QString(info.name).replace('\\', '/');
}

std::filesystem::path pathOf(const Archive& archive, const QuaZipFileInfo64& info) {
    return archive.path / std::filesystem::path(nameOf(info).toStdU16String()).lexically_normal();
}

class Member : public ZipMember {
public:
    Member(std::shared_ptr<const Archive> archive, const unz64_file_pos& position,
           const QuaZipFileInfo64& info)
        : archive_(std::move(archive)),
          position_(position),
          size_(info.uncompressedSize),
          checksum_(info.crc) {}

    std::uintmax_t size() const override { return size_; }

    std::string inflate(std::uintmax_t bytes) const override {
        OpenZip open(*archive_);
        QuaZipFileInfo64 info{};
        if (!open.zip().goToFirstFile() ||
            unzGoToFilePos64(open.zip().getUnzFile(), &position_) != UNZ_OK ||
            !open.zip().getCurrentFileInfo(&info) || info.crc != checksum_ ||
            info.uncompressedSize != size_) {
            throw Error(std::format("{} has changed since it was opened.", archive_->path.string()),
                        "Open it again.");
        }
        const std::string name = pathOf(*archive_, info).string();
        if (info.isEncrypted() || (info.method != 0 && info.method != Z_DEFLATED)) {
            throw Error(std::format("{} {}.", name,
                                    info.isEncrypted()
                                        ? "needs a password"
                                        : "is packed by a method other than Deflate"),
                        "Unpack the zip with another program, and open the folder.");
        }
        // QuaZipFile would inflate further than it is asked to.
        unzFile member = open.zip().getUnzFile();
        checkFileSize(name, std::min(bytes, size_), std::numeric_limits<int>::max());
        std::string contents(std::min(bytes, size_), '\0');
        if (unzOpenCurrentFile(member) != UNZ_OK ||
            unzReadCurrentFile(member, contents.data(), static_cast<unsigned>(contents.size())) !=
                std::ssize(contents) ||
            unzCloseCurrentFile(member) != UNZ_OK) {
            throw Error(std::format("{} is damaged.", name), "Copy or download the zip again.");
        }
        return contents;
    }

    std::shared_ptr<const std::string> whole() const override {
        constexpr std::size_t megabyte = 1'000'000;
        static std::mutex mutex;
        static Recent<std::uint64_t, std::shared_ptr<const std::string>> recent(64 * megabyte);
        std::unique_lock lock(mutex);
        if (const auto kept = recent.find(serial_)) {
            return *kept;
        }
        lock.unlock();
        auto bytes = std::make_shared<const std::string>(inflate(size_));
        lock.lock();
        recent.add(serial_, bytes,
                   std::max(bytes->size(), megabyte)); // The floor keeps the list short.
        return bytes;
    }

private:
    static std::uint64_t nextSerial() {
        static std::atomic<std::uint64_t> count;
        return count++;
    }

    std::uint64_t serial_ = nextSerial(); ///< Unlike an address or a name, it is never used again.
    std::shared_ptr<const Archive> archive_;
    unz64_file_pos position_;
    std::uintmax_t size_;
    quint32 checksum_;
};

std::shared_ptr<const Archive> archiveOf(const File& zip) {
    if (!zip.isInZip()) {
        zip.readStart(1); // For its message, if the file is missing or forbidden.
        return std::make_shared<const Archive>(zip.path());
    }
    std::error_code absent;
    int depth = 0;
    for (auto above = zip.path().parent_path(); above.has_relative_path();
         above = above.parent_path()) {
        depth += isNamedZip(above) && !is_directory(above, absent) ? 1 : 0;
    }
    if (depth > 1) {
        throw Error(std::format("{} lies within two other zips.", zip.path().string()),
                    "Unpack the outer ones.");
    }
    return std::make_shared<const Archive>(zip.path(),
                                           QByteArray::fromStdString(zip.read(gigabyte)));
}

} // namespace

std::vector<File> filesInZip(const File& zip) {
    const std::shared_ptr<const Archive> archive = archiveOf(zip);
    OpenZip open(*archive);
    const auto refusal = [&](const std::string& cause) {
        return Error(std::format("{} {}.", zip.path().string(), cause),
                     "If you trust it, unpack it with another program, and open the folder.");
    };
    const int entries = open.zip().getEntriesCount();
    if (entries < 0 || entries > entryLimit) {
        throw refusal("has more than the limit of a million entries");
    }

    static const QRegularExpression leavesTheZip(R"(^/|^[A-Za-z]:|(^|/)\.\.(/|$))");
    std::uintmax_t room = std::max(gigabyte, expansionLimit * open.size());
    std::vector<File> files;
    for (int entry = 0; entry < entries; ++entry) {
        QuaZipFileInfo64 info{};
        unz64_file_pos position{};
        if (!(entry == 0 ? open.zip().goToFirstFile() : open.zip().goToNextFile()) ||
            !open.zip().getCurrentFileInfo(&info) ||
            unzGetFilePos64(open.zip().getUnzFile(), &position) != UNZ_OK) {
            throw archive->damaged();
        }
        const QString name = nameOf(info);
        if (name.contains(leavesTheZip)) {
            throw refusal(std::format("names a path outside itself, '{}'", name.toStdString()));
        }
        if (info.uncompressedSize > room) {
            throw refusal(
                std::format("has {} and expands past the limit, which is 1 GB or {} times its size",
                            formatBytes(open.size()), expansionLimit));
        }
        room -= info.uncompressedSize;
        if (!name.endsWith('/')) {
            files.emplace_back(pathOf(*archive, info),
                               std::make_shared<const Member>(archive, position, info));
        }
    }
    return files;
}

} // namespace cebag
