#include "core/hub/hub.h"

#include <QDir>
#include <QFile>

#include <algorithm>

namespace cebag::hub {
namespace {

/// The first of the variables that is not blank.
QString variable(std::initializer_list<const char*> names) {
    for (const char* name : names) {
        if (QString value = qEnvironmentVariable(name).trimmed(); !value.isEmpty()) {
            return value;
        }
    }
    return {};
}

bool flag(const char* name) {
    return QStringList{"1", "ON", "YES", "TRUE"}.contains(variable({name}).toUpper());
}

std::filesystem::path pathOr(QString text, const std::filesystem::path& otherwise) {
    if (text == "~" || text.startsWith("~/")) {
        text.replace(0, 1, QDir::homePath());
    }
    return text.isEmpty() ? otherwise : QDir(text).filesystemAbsolutePath();
}

std::chrono::milliseconds timeoutOr(const char* name, std::chrono::milliseconds otherwise) {
    // People set huge values to mean "never", and those must not wrap around.
    constexpr double day = 24 * 60 * 60;
    const std::chrono::duration<double> time(std::min(variable({name}).toDouble(), day));
    return time.count() > 0 ? std::chrono::ceil<std::chrono::milliseconds>(time) : otherwise;
}

std::string tokenFrom(const std::filesystem::path& home) {
    if (flag("HF_HUB_DISABLE_IMPLICIT_TOKEN")) {
        return {};
    }
    if (const QString token = variable({"HF_TOKEN", "HUGGING_FACE_HUB_TOKEN"}); !token.isEmpty()) {
        return token.toStdString();
    }
    QFile file(pathOr(variable({"HF_TOKEN_PATH"}), home / "token"));
    return file.open(QIODevice::ReadOnly) ? file.read(65'536).trimmed().toStdString() : "";
}

} // namespace

Settings Settings::fromEnvironment() {
    const auto caches = pathOr(variable({"XDG_CACHE_HOME"}), pathOr("~/.cache", {}));
    const auto home = pathOr(variable({"HF_HOME"}), caches / "huggingface");

    QString address = variable({"HF_ENDPOINT"});
    while (address.endsWith('/')) {
        address.chop(1);
    }

    Settings settings;
    settings.endpoint = address.isEmpty() ? "https://huggingface.co" : address.toStdString();
    settings.cache = pathOr(variable({"HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE"}), home / "hub");
    settings.token = tokenFrom(home);
    settings.offline = flag("HF_HUB_OFFLINE") || flag("TRANSFORMERS_OFFLINE");
    settings.symlinks = !flag("HF_HUB_DISABLE_SYMLINKS");
    settings.metadataTimeout = timeoutOr("HF_HUB_ETAG_TIMEOUT", settings.metadataTimeout);
    settings.downloadTimeout = timeoutOr("HF_HUB_DOWNLOAD_TIMEOUT", settings.downloadTimeout);

    QStringList certificates = variable({"SSL_CERT_DIR"}).split(QDir::listSeparator());
    certificates.prepend(variable({"SSL_CERT_FILE"}));
    certificates.removeAll(QString());
    for (const QString& place : certificates) {
        settings.certificates.push_back(pathOr(place, {}));
    }
    return settings;
}

} // namespace cebag::hub
