#include "core/files/save.h"

#include "core/domain/error.h"

#include <QFile>
#include <QSaveFile>

#include <format>

namespace cebag {

void saveFile(const std::filesystem::path& path, std::string_view bytes, Readers readers) {
    QSaveFile file(QString::fromStdString(path.string()));
    if (!file.open(QIODevice::WriteOnly) ||
        (readers == Readers::Owner && !file.setPermissions(QFile::ReadOwner | QFile::WriteOwner)) ||
        file.write(bytes.data(), static_cast<qint64>(bytes.size())) != std::ssize(bytes) ||
        !file.commit()) {
        throw Error(std::format("{} could not be written: {}.", path.string(),
                                file.errorString().toStdString()),
                    "Choose another folder, or free some space.");
    }
}

} // namespace cebag
