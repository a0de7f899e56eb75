#include "app/cli/command.h"
#include "app/cli/terminal.h"
#include "core/engine/engine.h"
#include "core/imaging/raster.h"
#include "core/inference/catalogue.h"
#include "core/inference/model_source.h"

#include <QCoreApplication>
#include <QSysInfo>
#include <QUrl>

#include <nlohmann/json.hpp>

#include <format>

namespace cebag::cli {

namespace {

std::vector<std::string> usableModels(const Registry& registry, const hub::Settings& hub) {
    std::vector<std::string> labels;
    for (const UsableModel& model : usableCachedModels(registry, hub)) {
        labels.push_back(labelOf(model.id, *model.family));
    }
    return labels;
}

void report(const Registry& registry, bool json) {
    const hub::Settings hub = hub::Settings::fromEnvironment();
    const engine::Options defaults = engine::resolve({});
    const std::string version = QCoreApplication::applicationVersion().toStdString();
    const std::string system =
        (QSysInfo::prettyProductName() + ", " + QSysInfo::currentCpuArchitecture()).toStdString();
    const std::string libraries =
        std::format("{}, {}, Qt {}", engine::libraries(), imagingLibraries(), qVersion());
    // Users paste this into bug reports, so it holds neither the token nor a password.
    const std::string endpoint =
        QUrl(QString::fromStdString(hub.endpoint)).toString(QUrl::RemoveUserInfo).toStdString();
    const std::vector<std::string> models = usableModels(registry, hub);

    if (json) {
        printJson({{"version", version},
                   {"system", system},
                   {"libraries", libraries},
                   {"device", defaults.device},
                   {"precision", nameOf(defaults.precision)},
                   {"threads", defaults.threads},
                   {"families", registry.familyNames()},
                   {"datasets", registry.datasetNames()},
                   {"endpoint", endpoint},
                   {"offline", hub.offline},
                   {"token", !hub.token.empty()},
                   {"cache", hub.cache.string()},
                   {"models", models}});
        return;
    }
    printField("Version", version);
    printField("System", system);
    printField("Libraries", libraries);
    printField("Runs on", describe(defaults));
    printField("Families", registry.familyNames());
    printField("Datasets", registry.datasetNames());
    printField("Hub",
               std::format("{}, {}{}", endpoint, hub.token.empty() ? "no token" : "with a token",
                           hub.offline ? ", offline" : ""));
    printField("Model cache", hub.cache.string());
    if (models.empty()) {
        printField("Models", std::format("none; fetch one with 'cebag pull {}'", starterModel));
    }
    for (const std::string& model : models) {
        printField(&model == &models.front() ? "Models" : "", model);
    }
}

} // namespace

Command doctorCommand() {
    const auto json = std::make_shared<bool>();
    return {"doctor",
            "Report the set-up, without using the network",
            {jsonOption(*json)},
            [json](const Registry& registry) { report(registry, *json); }};
}

} // namespace cebag::cli
