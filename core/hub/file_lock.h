#pragma once

#include <QFile>

#include <filesystem>
#include <stop_token>

namespace cebag::hub {

/// An exclusive lock of the kind that the Python client takes, which QLockFile's is not. The system
/// releases it if the process dies.
class FileLock {
public:
    /// Waits for as long as another thread or process holds it. The file's folder must exist.
    FileLock(const std::filesystem::path& path, const std::stop_token& stop);

private:
    QFile file_;
};

} // namespace cebag::hub
