#include "app/outside_plugins.h"

#include "core/extension/plugin.h"

#include <QDir>
#include <QJsonObject>
#include <QLibrary>
#include <QPluginLoader>
#include <QRegularExpression>
#include <QStandardPaths>

#include <algorithm>
#include <format>
#include <set>

namespace cebag {

namespace {

constexpr const char* buildAgain = "Build it again against this version, or remove it.";

Registry offerOf(const QString& file) {
    QPluginLoader loader(file);
    // Known before any of its code has run.
    const QString version = loader.metaData().value("IID").toString();
    if (version != CEBAG_PLUGIN_IID) {
        throw Error(version.isEmpty() ? "It is not a Qt plugin."
                                      : std::format("It was built for {}, and this is {}.",
                                                    version.toStdString(), CEBAG_PLUGIN_IID),
                    buildAgain);
    }
    const auto* factory = qobject_cast<PluginFactory*>(loader.instance());
    if (factory == nullptr) {
        throw Error(loader.errorString().toStdString() + '.', buildAgain);
    }
    return factory->plugins();
}

template <typename Plugin>
void insertAt(std::vector<Plugin>& all, std::size_t fromEnd, const std::vector<Plugin>& more) {
    if (std::ranges::count(more, nullptr) > 0) {
        throw Error("It offers a null pointer.", buildAgain);
    }
    all.insert(all.end() - static_cast<std::ptrdiff_t>(fromEnd), more.begin(), more.end());
}

/// They become options and the headers of columns, beside those of cases.csv.
void requireSoundNames(const Registry& registry) {
    static const QRegularExpression form("\\A[a-z][a-z0-9_]{0,39}\\z");
    const auto claim = [](std::set<std::string>& taken, const std::string& name) {
        if (!form.match(QString::fromStdString(name)).hasMatch() || !taken.insert(name).second) {
            throw Error(std::format("The name '{}' is in use, or is not of lower-case letters, "
                                    "digits and underscores.",
                                    name),
                        "Give it another.");
        }
    };
    std::set<std::string> detectors{"all",      "tokens",    "reweigh", "id",    "image",
                                    "question", "reference", "answer",  "label", "label_score"};
    for (const DetectorInfo& info : registry.detectorInfos()) {
        claim(detectors, info.name);
    }
    std::set<std::string> labellers{"none"};
    for (const auto& labeller : registry.labellers) {
        claim(labellers, labeller->info().name);
    }
}

Registry joined(Registry registry, const Registry& more) {
    insertAt(registry.families, 0, more.families);
    // The last reader takes whatever the others leave.
    insertAt(registry.datasets, 1, more.datasets);
    insertAt(registry.detectors, 0, more.detectors);
    insertAt(registry.learntDetectors, 0, more.learntDetectors);
    insertAt(registry.tokenDetectors, 0, more.tokenDetectors);
    insertAt(registry.labellers, 0, more.labellers);
    requireSoundNames(registry);
    return registry;
}

} // namespace

std::vector<std::filesystem::path> pluginFolders() {
    QStringList names =
        qEnvironmentVariable("CEBAG_PLUGINS").split(QDir::listSeparator(), Qt::SkipEmptyParts);
    if (names.isEmpty()) {
        names << QStandardPaths::writableLocation(QStandardPaths::GenericDataLocation) +
                     "/cebag-workbench/plugins";
    }
    std::vector<std::filesystem::path> folders;
    for (const QString& name : std::as_const(names)) {
        folders.push_back(QDir(name).filesystemAbsolutePath());
    }
    return folders;
}

Registry withOutsidePlugins(Registry registry) {
    for (const std::filesystem::path& folder : pluginFolders()) {
        for (const QFileInfo& file : QDir(folder).entryInfoList(QDir::Files, QDir::Name)) {
            if (!QLibrary::isLibrary(file.fileName())) {
                continue;
            }
            const Result<Registry> larger =
                attempt([&] { return joined(registry, offerOf(file.filePath())); });
            registry = larger.ok() ? larger.value() : registry;
            registry.outside.push_back(
                {file.filesystemFilePath(),
                 larger.ok() ? ""
                             : std::format("The plugin {} was skipped. {}",
                                           file.filePath().toStdString(), larger.error().what())});
        }
    }
    return registry;
}

} // namespace cebag
