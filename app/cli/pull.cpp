#include "app/cli/dataset_options.h"
#include "app/cli/model_options.h"
#include "app/cli/terminal.h"
#include "core/inference/demands.h"
#include "core/inference/embedder.h"
#include "core/inference/nli.h"

#include <nlohmann/json.hpp>

namespace cebag::cli {

namespace {

void printModel(const ModelSource& source, const Registry& registry, bool json) {
    const bool helper = hasNliArchitecture(source.folder) || hasEmbedderArchitecture(source.folder);
    const ModelFamily* family = helper ? nullptr : &registry.familyOf(source.folder);
    const Demand demand = demandOf(source, registry, {});
    if (json) {
        printJson({{"model", source.name},
                   {"caveat", family ? family->caveat() : ""},
                   {"folder", source.folder.string()},
                   {"memory", demand.footprint.total()}});
    } else {
        printField("Model", family ? labelOf(source.name, *family) : source.name);
        printField("Folder", source.folder.string());
        printField("Needs", describe(demand, {}));
    }
}

void printDataset(const std::string& id, const std::filesystem::path& folder, bool json) {
    if (json) {
        printJson({{"dataset", id}, {"folder", folder.string()}});
    } else {
        printField("Dataset", id);
        printField("Folder", folder.string());
    }
}

} // namespace

Command pullCommand() {
    struct Arguments {
        std::string id;
        bool dataset = false;
        bool json = false;
    };
    const auto arguments = std::make_shared<Arguments>();
    return {"pull",
            "Download or update a model or a dataset; a download that was cut resumes",
            {{"MODEL", "", "A hub id, as owner/name", &arguments->id, true},
             {"--dataset", "", "It is a dataset; the published ones are known without this",
              &arguments->dataset},
             jsonOption(arguments->json)},
            [arguments](const Registry& registry) {
                const auto& [id, dataset, json] = *arguments;
                if (dataset || registry.knowsDataset(id)) {
                    printDataset(id, pullDataset(id), json);
                } else {
                    printModel(pull(id, registry), registry, json);
                }
            }};
}

} // namespace cebag::cli
