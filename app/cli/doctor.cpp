#include "app/cli/json.h"
#include "app/cli/model_options.h"
#include "app/cli/terminal.h"
#include "app/outside_plugins.h"
#include "core/domain/bytes.h"
#include "core/imaging/raster.h"
#include "core/inference/catalogue.h"
#include "core/inference/checkup.h"
#include "core/inference/demands.h"
#include "resources/samples.h"

#include <QCoreApplication>
#include <QSysInfo>
#include <QUrl>

#include <format>
#include <iostream>

namespace cebag::cli {

namespace {

std::vector<std::string> usableModels(const Registry& registry, const hub::Settings& hub) {
    std::vector<std::string> labels;
    for (const UsableModel& model : usableCachedModels(registry, hub)) {
        labels.push_back(labelOf(model.id, *model.family));
    }
    return labels;
}

void printList(const std::string& name, const std::vector<std::string>& items,
               const std::string& none) {
    printField(name, items.empty() ? none : items.front());
    for (std::size_t i = 1; i < items.size(); ++i) {
        printField("", items[i]);
    }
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
    const std::optional<std::uintmax_t> memory = roomOn(defaults);
    const std::vector<std::string> gpus = engine::gpus();
    std::vector<std::string> plugins;
    plugins.reserve(registry.outside.size());
    for (const auto& [file, refusal] : registry.outside) {
        plugins.push_back(file.string() + (refusal.empty() ? "" : " (skipped)"));
    }

    if (json) {
        printJson({{"version", version},
                   {"system", system},
                   {"libraries", libraries},
                   {"device", defaults.device},
                   {"precision", nameOf(defaults.precision)},
                   {"threads", defaults.threads},
                   {"gpus", gpus},
                   {"free_memory", orNull(memory)},
                   {"plugins", plugins},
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
    printList("GPUs", gpus, "none that this build can use");
    printField("Free memory", memory ? formatBytes(*memory) : "unknown");
    printList("Plugins", plugins, "none in " + pluginFolders().front().string());
    printField("Families", registry.familyNames());
    printField("Datasets", registry.datasetNames());
    printField("Hub",
               std::format("{}, {}{}", endpoint, hub.token.empty() ? "no token" : "with a token",
                           hub.offline ? ", offline" : ""));
    printField("Model cache", hub.cache.string());
    printList("Models", models, std::format("none; fetch one with 'cebag pull {}'", starterModel));
}

Json jsonOf(const Checkup& checkup, const ModelSource& source) {
    Json json{{"model", source.name},
              {"folder", source.folder.string()},
              {"adapter", source.adapter.string()},
              {"role", checkup.role},
              {"ok", !checkup.failure},
              {"failure", checkup.failure ? Json(checkup.failure->what()) : Json()},
              {"checks", Json::array()},
              {"memory", checkup.memory},
              {"question", checkup.question},
              {"answer", checkup.evidence.answer},
              {"prompt_ids", checkup.evidence.promptIds},
              {"tokens", cli::jsonOf(checkup.evidence.tokens)},
              {"pairs", Json::array()},
              {"sentences", Json::array()}};
    for (const auto& [part, detail] : checkup.passed) {
        json["checks"].push_back({{"part", part}, {"detail", detail}});
    }
    for (const auto& [pair, found] : checkup.pairs) {
        json["pairs"].push_back({{"premise", pair.premise},
                                 {"hypothesis", pair.hypothesis},
                                 {"entailment", found.entailment},
                                 {"neutral", found.neutral},
                                 {"contradiction", found.contradiction}});
    }
    for (const auto& [text, embedding] : checkup.sentences) {
        json["sentences"].push_back({{"text", text}, {"embedding", embedding}});
    }
    return json;
}

void examine(const ModelOptions& options, const Registry& registry, bool json) {
    constexpr int sampleTokens = 24;
    const ModelSource source = options.find(options.model(), registry);
    const engine::Options device = resolvedFor(source, registry, options.engine());
    Protocol protocol = options.protocol();
    if (protocol.maxNewTokens == Protocol().maxNewTokens) {
        protocol.maxNewTokens = sampleTokens;
    }
    const Case sample = sampleCases().cases.front();
    const Query query{{std::make_shared<const Image>(readImage(*sample.images.front()))},
                      sample.question};
    const auto show = [json](const Checkup::Finding& finding) {
        if (!json) {
            printField(finding.part, finding.detail);
            std::cout.flush();
        }
    };
    show({"Model", source.name});
    show({"Runs on", describe(device)});
    const Checkup checkup = checkModel(source, registry, device, query, protocol, show);
    if (json) {
        printJson(jsonOf(checkup, source));
    }
    if (checkup.failure) {
        throw Error(*checkup.failure);
    }
    show({"Result", "It loads and runs. Whether the sample makes sense is for you to judge."});
}

} // namespace

Command doctorCommand() {
    struct Arguments {
        ModelOptions model;
        bool json = false;
    };
    const auto arguments = std::make_shared<Arguments>();
    std::vector<Option> options =
        joined({arguments->model.options(), {jsonOption(arguments->json)}});
    options.front().required = false;
    return {"doctor", "Report the set-up, or with --model check a checkpoint and try it", options,
            [arguments](const Registry& registry) {
                arguments->model.model().empty()
                    ? report(registry, arguments->json)
                    : examine(arguments->model, registry, arguments->json);
            }};
}

} // namespace cebag::cli
