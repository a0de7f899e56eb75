#include "core/files/zip_writer.h"

#include "core/domain/error.h"

#include <QBuffer>

#include <quazip/quazipfile.h>

namespace cebag {

std::string zipOf(std::span<const NamedBytes> files) {
    const auto check = [](bool done) {
        if (!done) {
            throw Error("The zip could not be made.", "Export to a folder instead.");
        }
    };
    QBuffer buffer;
    QuaZip zip(&buffer);
    zip.setUtf8Enabled(true);
    check(zip.open(QuaZip::mdCreate));
    for (const NamedBytes& file : files) {
        QuaZipNewInfo info(QString::fromStdString(file.name));
        info.setPermissions(QFile::ReadOwner | QFile::WriteOwner | QFile::ReadGroup |
                            QFile::ReadOther);
        QuaZipFile member(&zip);
        check(member.open(QIODevice::WriteOnly, info) &&
              member.write(file.bytes.data(), std::ssize(file.bytes)) == std::ssize(file.bytes));
        member.close();
        check(member.getZipError() == ZIP_OK);
    }
    zip.close();
    check(zip.getZipError() == ZIP_OK);
    return buffer.data().toStdString();
}

} // namespace cebag
