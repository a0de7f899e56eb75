#include "core/hub/transfer.h"

#include "core/digest/digest.h"
#include "core/hub/retry.h"

#include <QFile>

#include <format>
#include <utility>

namespace cebag::hub {
namespace {

/// A blob being written, with the hash of all that it holds so far.
class PartialBlob {
public:
    PartialBlob(const std::filesystem::path& path, const RepoFile& file,
                const std::stop_token& stop)
        : expected_(file),
          disk_(path),
          hash_(file.lfsSha256.empty() ? Digest::Kind::Sha1 : Digest::Kind::Sha256) {
        check(disk_.open(QIODevice::ReadWrite | QIODevice::Unbuffered));
        if (std::cmp_greater(disk_.size(), expected_.size)) {
            check(disk_.resize(0));
        }
        startHash();
        for (QByteArray piece; !(piece = disk_.read(1 << 20)).isEmpty();) {
            throwIfStopped(stop);
            hash_.add(piece);
        }
    }

    std::uintmax_t size() const { return static_cast<std::uintmax_t>(disk_.pos()); }

    void append(const QByteArray& piece) {
        // A write that fills the disk stops short, and only the next one says why.
        for (qint64 written = 0; written < piece.size();) {
            const qint64 count = disk_.write(piece.data() + written, piece.size() - written);
            check(count > 0);
            written += count;
        }
        hash_.add(piece);
    }

    void clear() {
        check(disk_.resize(0) && disk_.seek(0));
        startHash();
    }

    void verifyAndMoveTo(const std::filesystem::path& blob) {
        if (hash_.finish() != expected_.hash()) {
            disk_.remove();
            throw Error(std::format("{} arrived damaged: it does not match its checksum, so it was "
                                    "deleted.",
                                    expected_.name),
                        "Start the download again. If this repeats, try another network.");
        }
        disk_.close();
        check(disk_.error() == QFile::NoError);
        std::error_code failure;
        std::filesystem::rename(disk_.filesystemFileName(), blob, failure);
        if (failure) {
            throw writeError(blob, failure.message());
        }
    }

private:
    void startHash() {
        hash_.finish();
        if (expected_.lfsSha256.empty()) {
            hash_.add(std::format("blob {}{}", expected_.size, '\0'));
        }
    }

    void check(bool succeeded) const {
        if (!succeeded) {
            throw writeError(disk_.filesystemFileName(), disk_.errorString().toStdString());
        }
    }

    RepoFile expected_;
    QFile disk_;
    Digest hash_;
};

/// Asks for the rest of the file. If the server will only send all of it, `partial` is emptied.
Response requestRest(Client& client, const QUrl& url, const RepoFile& file, PartialBlob& partial) {
    const auto timeout = client.settings().downloadTimeout;
    Response response = client.get(url, timeout, partial.size());
    if (response.status() == 206 &&
        response.header("Content-Range").startsWith(std::format("bytes {}-", partial.size()))) {
        return response;
    }
    if (response.status() != 200) {
        response = client.get(url, timeout);
    }
    // A network's sign-in page must not replace gigabytes that have already arrived.
    if (const QByteArray length = response.header("Content-Length");
        !length.isEmpty() && length.toULongLong() != file.size) {
        throw Error(std::format("{} sent something other than {}: its size is wrong.",
                                response.host(), file.name),
                    "Check that your network does not want you to sign in first, then start the "
                    "download again.");
    }
    partial.clear();
    return response;
}

} // namespace

void fetchBlob(Client& client, const QUrl& url, const Snapshot& snapshot, const RepoFile& file,
               const std::function<void(std::uintmax_t)>& onBytes) {
    PartialBlob partial(snapshot.partialBlob(file), file, client.stop());
    onBytes(partial.size());
    Backoff backoff(Backoff::usualRetries, client.settings().firstRetryDelay, client.stop());
    std::uintmax_t furthest = partial.size();
    while (partial.size() < file.size) {
        try {
            // Each try starts at the hub, since the addresses that it redirects to expire.
            Response response = requestRest(client, url, file, partial);
            while (partial.size() < file.size) {
                const QByteArray piece = response.read();
                if (piece.isEmpty()) {
                    throw Transient(std::format("The connection to {} broke.", response.host()),
                                    "Try again.");
                }
                partial.append(piece);
                onBytes(partial.size());
            }
        } catch (const Transient& failure) {
            // Only new ground earns more tries, or a server without ranges could loop for ever.
            if (partial.size() > furthest) {
                furthest = partial.size();
                backoff.reset();
            }
            if (!backoff.waitAfter(failure)) {
                throw;
            }
        }
    }
    partial.verifyAndMoveTo(snapshot.blob(file));
}

} // namespace cebag::hub
