#include "app/cli/import_options.h"
#include "app/cli/json.h"
#include "app/cli/method_options.h"
#include "app/cli/terminal.h"
#include "core/experiment/start.h"
#include "core/text/unicode.h"

#include <format>
#include <iostream>

namespace cebag::cli {

namespace {

struct LabelCommand {
    std::string path;
    std::string columns;
    MethodOptions methods;
    ModelOptions models;
    bool json = false;
};

const char* verdictOf(const Label& label) {
    if (!label.hallucinated) {
        return "unlabelled";
    }
    return *label.hallucinated ? "hallucinated" : "correct";
}

Json jsonOf(const std::string& id, const Label& label, const Trial& trial,
            const std::string& note) {
    return {{"id", id},
            {"label", label.hallucinated ? Json(*label.hallucinated ? 1 : 0) : Json()},
            {"label_score", label.hallucinated ? Json(label.score) : Json()},
            {"reviewed", trial.review.has_value()},
            {"note", note}};
}

void print(const Run& run, const OwnIds& ownIds, bool json) {
    Json whole{{"labeller", run.header.labelling.value_or(Labelling()).title},
               {"labels", Json::array()}};
    std::map<std::optional<bool>, std::size_t> counts;
    for (const Trial& trial : run.trials) {
        const std::string& id = ownIds.contains(trial.id) ? ownIds.at(trial.id) : trial.id;
        const Label* own = labellersLabel(run.header, trial);
        const Label label = labelOf(run.header, trial).value_or(Label());
        const std::string note = own != nullptr ? own->note : trial.failure;
        ++counts[label.hallucinated];
        if (json) {
            whole["labels"].push_back(jsonOf(id, label, trial, note));
        } else {
            std::cout << std::format("{}\t{}\t{}\n", printable(id), verdictOf(label),
                                     trial.review ? "reviewed" : printable(note));
        }
    }
    if (json) {
        printJson(whole);
    }
    printNote(std::format("{} correct, {} hallucinated, {} unlabelled.", counts[false],
                          counts[true], counts[std::nullopt]));
}

void label(const LabelCommand& arguments, const Registry& registry) {
    Methods methods = arguments.methods.methods(registry, isRunFile(arguments.path));
    const Workshop workshop = workshopOf(registry, arguments.models);
    const auto [file, ownIds] = openRunOrTable(arguments.path, arguments.columns, workshop);
    if (methods.labeller.empty() && !file->header().labelling) {
        methods.labeller = usualLabeller;
    }
    finish(*labelRun(file, methods, arguments.models.engine(), workshop));
    file->inspect([&](const Run& run) { print(run, ownIds, arguments.json); });
}

} // namespace

Command labelCommand() {
    const auto arguments = std::make_shared<LabelCommand>();
    return {"label", "Label the answers of a run, or of a table, against their references",
            joined({{{"PATH", "RUN|TABLE", "A table has question, reference and answer",
                      &arguments->path, true},
                     {"--columns", "ROLE=HEADER,...", "Which column of a table is which",
                      &arguments->columns}},
                    arguments->methods.labelOptions(),
                    arguments->models.engineOptions(),
                    {jsonOption(arguments->json)}}),
            [arguments](const Registry& registry) { label(*arguments, registry); }};
}

} // namespace cebag::cli
