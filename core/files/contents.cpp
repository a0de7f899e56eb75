#include "core/files/contents.h"

#include "core/domain/bytes.h"
#include "core/files/file.h"
#include "core/files/zip.h"

#include <algorithm>
#include <format>
#include <fstream>

namespace cebag {

namespace {

class InMemory : public Contents {
public:
    explicit InMemory(std::string bytes) : Contents(bytes.size()), bytes_(std::move(bytes)) {}

private:
    std::string readWithin(std::uintmax_t offset, std::uintmax_t count) override {
        return bytes_.substr(offset, count);
    }

    std::string bytes_;
};

class OnDisk : public Contents {
public:
    OnDisk(std::filesystem::path path, std::uintmax_t size)
        : Contents(size), path_(std::move(path)) {
        stream_.rdbuf()->pubsetbuf(nullptr, 0); // The parts are few and far apart.
        stream_.open(path_, std::ios::binary);
    }

private:
    std::string readWithin(std::uintmax_t offset, std::uintmax_t count) override {
        std::string bytes(count, '\0');
        if (!stream_.seekg(static_cast<std::streamoff>(offset))
                 .read(bytes.data(), std::ssize(bytes))) {
            throw Error(std::format("{} cannot be read.", path_.string()),
                        "Check that it is still there, and that you have permission to read it.");
        }
        return bytes;
    }

    std::filesystem::path path_;
    std::ifstream stream_;
};

class InZip : public Contents {
public:
    explicit InZip(File file, std::shared_ptr<const ZipMember> member)
        : Contents(member->size()), file_(std::move(file)), member_(std::move(member)) {}

private:
    std::string readWithin(std::uintmax_t offset, std::uintmax_t count) override {
        if (!whole_) {
            if (offset == 0) {
                return member_->inflate(count);
            }
            checkFileSize(file_.path(), size(), imageFileLimit);
            whole_ = member_->whole();
        }
        return whole_->substr(offset, count);
    }

    File file_;
    std::shared_ptr<const ZipMember> member_;
    std::shared_ptr<const std::string> whole_;
};

/// A type of its own, by which contentsOf() finds the file behind a source and its copies.
struct ReadFromZip {
    File file;

    std::string operator()() const { return file.read(imageFileLimit); }
};

} // namespace

std::string Contents::read(std::uintmax_t offset, std::uintmax_t count) {
    return offset < size_ ? readWithin(offset, std::min(count, size_ - offset)) : std::string();
}

std::unique_ptr<Contents> File::open() const {
    if (member_) {
        return std::make_unique<InZip>(*this, member_);
    }
    std::error_code failure;
    const std::uintmax_t size = file_size(path_, failure);
    // If it has no size, reading it says why.
    return failure ? contentsInMemory(read(imageFileLimit)) : std::make_unique<OnDisk>(path_, size);
}

Source File::image() const {
    return member_ ? std::make_shared<const ImageSource>(
                         ImageSource{.name = path_.string(),
                                     .read = ReadFromZip{*this},
                                     .stamp = std::to_string(member_->checksum())})
                   : imageFile(path_);
}

std::unique_ptr<Contents> contentsInMemory(std::string bytes) {
    return std::make_unique<InMemory>(std::move(bytes));
}

std::unique_ptr<Contents> contentsOf(const ImageSource& source) {
    if (const auto* zipped = source.read.target<ReadFromZip>()) {
        return zipped->file.open();
    }
    requireUnchanged(source);
    return source.file.empty() ? contentsInMemory(source.read()) : File(source.file).open();
}

} // namespace cebag
