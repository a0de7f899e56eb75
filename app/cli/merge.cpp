#include "core/experiment/merge.h"

#include "app/cli/command.h"
#include "app/cli/json.h"
#include "app/cli/terminal.h"

namespace cebag::cli {

Command mergeCommand() {
    struct Arguments {
        std::vector<std::string> shards;
        std::string out;
        bool json = false;
    };
    const auto arguments = std::make_shared<Arguments>();
    return {"merge",
            "Join the shards of a run",
            {{"RUN", "RUN", "Every shard, once", &arguments->shards, true},
             {"--out", "RUN", "The whole run's file", &arguments->out, true},
             jsonOption(arguments->json)},
            [arguments](const Registry& registry) {
                mergeRuns({arguments->shards.begin(), arguments->shards.end()}, arguments->out,
                          registry);
                printNote("The run is in " + arguments->out);
                if (arguments->json) {
                    printJson({{"run", arguments->out}, {"shards", arguments->shards.size()}});
                }
            }};
}

} // namespace cebag::cli
