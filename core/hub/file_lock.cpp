#include "core/hub/file_lock.h"

#include "core/hub/cache.h"
#include "core/hub/retry.h"

#include <cerrno>

#ifdef _WIN32
#include <io.h>
#include <sys/locking.h>
#else
#include <sys/file.h>
#endif

namespace cebag::hub {
namespace {

#ifdef _WIN32
constexpr int heldElsewhere = EACCES;

int tryLock(int descriptor) {
    return _locking(descriptor, _LK_NBLCK, 1) == 0 ? 0 : errno;
}
#else
constexpr int heldElsewhere = EWOULDBLOCK;

int tryLock(int descriptor) {
    return flock(descriptor, LOCK_EX | LOCK_NB) == 0 ? 0 : errno;
}
#endif

} // namespace

FileLock::FileLock(const std::filesystem::path& path, const std::stop_token& stop) : file_(path) {
    if (!file_.open(QIODevice::ReadWrite)) {
        throw writeError(path, file_.errorString().toStdString());
    }
    // A group may share the cache. This fails, harmlessly, on a file that another member made.
    file_.setPermissions(file_.permissions() | QFile::ReadGroup | QFile::WriteGroup);
    while (const int failure = tryLock(file_.handle())) {
        if (failure != heldElsewhere) {
            throw Error(path.string() +
                            " cannot be locked: " + std::generic_category().message(failure) + '.',
                        "Set HF_HUB_CACHE to a folder on a local disk.");
        }
        pause(std::chrono::milliseconds(50), stop);
    }
}

} // namespace cebag::hub
