#include "app/cli/model_options.h"
#include "app/cli/terminal.h"

#include <nlohmann/json.hpp>

namespace cebag::cli {

Command pullCommand() {
    struct Arguments {
        std::string id;
        bool json = false;
    };
    const auto arguments = std::make_shared<Arguments>();
    return {"pull",
            "Download or update a model; a download that was cut resumes",
            {{"MODEL", "", "A hub id, as owner/name", &arguments->id, true},
             jsonOption(arguments->json)},
            [arguments](const Registry& registry) {
                const ModelSource source = pull(arguments->id, registry);
                const ModelFamily& family = registry.familyOf(source.folder);
                if (arguments->json) {
                    printJson({{"model", source.name},
                               {"caveat", family.caveat()},
                               {"folder", source.folder.string()}});
                } else {
                    printField("Model", labelOf(source.name, family));
                    printField("Folder", source.folder.string());
                }
            }};
}

} // namespace cebag::cli
