#include "core/files/zip.h"

#include "core/domain/bytes.h"
#include "core/domain/recent.h"
#include "core/files/file.h"

#include <QBuffer>
#include <QFile>
#include <QRegularExpression>
#include <QStringDecoder>

#include <quazip/quazip.h>

#include <algorithm>
#include <array>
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

    /// QuaZip's lower layer, which can go straight to a member, and inflates no more than is asked.
    unzFile handle() { return zip_.getUnzFile(); }
    int entries() const { return zip_.getEntriesCount(); }
    std::uintmax_t size() { return static_cast<std::uintmax_t>(zip_.getIoDevice()->size()); }

private:
    QFile file_;
    QBuffer buffer_;
    QuaZip zip_;
};

/// What the directory says of one file.
struct Entry {
    unz_file_info64 info{};
    unz64_file_pos position{};
    QString name;

    std::filesystem::path pathIn(const Archive& archive) const {
        return archive.path / std::filesystem::path(name.toStdU16String()).lexically_normal();
    }
};

/// Windows writes names in a code page that it does not record. The format's own is right for
/// Western ones, and keeps all others distinct, which replacement characters would not.
QString nameFrom(QByteArrayView bytes) {
    if (bytes.isValidUtf8()) {
        return QString::fromUtf8(bytes);
    }
    QStringDecoder original("IBM437");
    return original.isValid() ? original(bytes) : QString::fromLatin1(bytes);
}

Entry currentEntry(const Archive& archive, unzFile zip) {
    Entry entry;
    std::array<char, 4096> name{};
    if (unzGetCurrentFileInfo64(zip, &entry.info, name.data(), name.size() - 1, nullptr, 0, nullptr,
                                0) != UNZ_OK ||
        unzGetFilePos64(zip, &entry.position) != UNZ_OK) {
        throw archive.damaged();
    }
    // Some zips made on Windows part their folders with backslashes.
    entry.name = nameFrom(std::string_view(name.data())).replace('\\', '/');
    return entry;
}

class Member : public ZipMember {
public:
    Member(std::shared_ptr<const Archive> archive, Entry entry)
        : archive_(std::move(archive)), entry_(std::move(entry)) {}

    std::uintmax_t size() const override { return entry_.info.uncompressed_size; }
    std::uint32_t checksum() const override { return static_cast<std::uint32_t>(entry_.info.crc); }

    std::string inflate(std::uintmax_t bytes) const override {
        const bool encrypted = (entry_.info.flag & 1U) != 0;
        if (encrypted ||
            (entry_.info.compression_method != 0 && entry_.info.compression_method != Z_DEFLATED)) {
            throw Error(std::format("{} {}.", name(),
                                    encrypted ? "needs a password"
                                              : "is packed by a method other than Deflate"),
                        "Unpack the zip with another program, and open the folder.");
        }
        OpenZip open(*archive_);
        unzFile zip = open.handle();
        unz_file_info64 now{};
        if (unzGoToFilePos64(zip, &entry_.position) != UNZ_OK ||
            unzGetCurrentFileInfo64(zip, &now, nullptr, 0, nullptr, 0, nullptr, 0) != UNZ_OK ||
            now.crc != entry_.info.crc || now.uncompressed_size != size()) {
            throw Error(std::format("{} has changed since it was opened.", archive_->path.string()),
                        "Open it again.");
        }
        bytes = std::min(bytes, size());
        checkFileSize(name(), bytes, std::numeric_limits<int>::max());
        std::string contents(bytes, '\0');
        if (unzOpenCurrentFile(zip) != UNZ_OK ||
            unzReadCurrentFile(zip, contents.data(), static_cast<unsigned>(bytes)) !=
                std::ssize(contents) ||
            unzCloseCurrentFile(zip) != UNZ_OK) {
            throw Error(std::format("{} is damaged.", name()), "Copy or download the zip again.");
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
        auto bytes = std::make_shared<const std::string>(inflate(size()));
        lock.lock();
        recent.add(serial_, bytes,
                   std::max(bytes->size(), megabyte)); // The floor keeps the list short.
        return bytes;
    }

private:
    std::string name() const { return entry_.pathIn(*archive_).string(); }

    static std::uint64_t nextSerial() {
        static std::atomic<std::uint64_t> count;
        return count++;
    }

    std::uint64_t serial_ = nextSerial(); ///< Unlike an address or a name, it is never used again.
    std::shared_ptr<const Archive> archive_;
    Entry entry_;
};

std::shared_ptr<const Archive> archiveOf(const File& zip) {
    if (!zip.isInZip()) {
        return std::make_shared<const Archive>(zip.path());
    }
    if (const auto outer = zipAbove(zip.path()); outer && zipAbove(*outer)) {
        throw Error(std::format("{} lies within two other zips.", zip.path().string()),
                    "Unpack the outer ones.");
    }
    return std::make_shared<const Archive>(zip.path(),
                                           QByteArray::fromStdString(zip.read(gigabyte)));
}

} // namespace

std::vector<File> filesInZip(const File& zip) {
    // This also says if it is missing or forbidden. QuaZip takes an empty zip for a damaged one.
    if (zip.readStart(4) == "PK\5\6") {
        return {};
    }
    const std::shared_ptr<const Archive> archive = archiveOf(zip);
    OpenZip open(*archive);
    const auto refusal = [&](const std::string& cause) {
        return Error(std::format("{} {}.", zip.path().string(), cause),
                     "If you trust it, unpack it with another program, and open the folder.");
    };
    const int entries = open.entries();
    if (entries < 0 || entries > entryLimit) {
        throw refusal("has more than the limit of a million entries");
    }

    static const QRegularExpression leavesTheZip(R"(^/|^[A-Za-z]:|(^|/)\.\.(/|$))");
    std::uintmax_t room = std::max(gigabyte, expansionLimit * open.size());
    std::vector<File> files;
    for (int index = 0; index < entries; ++index) {
        if ((index == 0 ? unzGoToFirstFile : unzGoToNextFile)(open.handle()) != UNZ_OK) {
            throw archive->damaged();
        }
        const Entry entry = currentEntry(*archive, open.handle());
        const QString& name = entry.name;
        if (name.contains(leavesTheZip)) {
            throw refusal(std::format("names a path outside itself, '{}'", name.toStdString()));
        }
        if (entry.info.uncompressed_size > room) {
            throw refusal(
                std::format("has {} and expands past the limit, which is 1 GB or {} times its size",
                            formatBytes(open.size()), expansionLimit));
        }
        room -= entry.info.uncompressed_size;
        if (!name.endsWith('/')) {
            files.emplace_back(entry.pathIn(*archive),
                               std::make_shared<const Member>(archive, entry));
        }
    }
    return files;
}

} // namespace cebag
