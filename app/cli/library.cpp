#include "app/cli/json.h"
#include "app/cli/method_options.h"
#include "app/cli/terminal.h"
#include "core/experiment/auditor.h"
#include "core/text/unicode.h"

#include <format>
#include <iostream>

namespace cebag::cli {

namespace {

struct LibraryCommand {
    std::string path;
    std::vector<std::string> queries;
    std::string embedder = usualEmbedder;
    ModelOptions models;
    bool json = false;
};

void runLibrary(const LibraryCommand& arguments, const Registry& registry) {
    const Workshop workshop = workshopOf(registry, arguments.models);
    const HelperSources helpers{
        .embedder = findHelper(arguments.embedder, "A library needs a sentence model.", workshop)};
    checkHelpers(registry, helpers);
    Auditor auditor(registry, helpers, arguments.models.engine());
    auditor.openLibrary(arguments.path.empty() ? "." : arguments.path, workshop);
    const Library& library = *auditor.library();
    Json whole{{"files", library.files},
               {"passages", library.passages.size()},
               {"files_read", library.filesRead},
               {"skipped", Json::array()},
               {"searches", Json::array()}};
    for (const Error& error : library.skipped) {
        whole["skipped"].push_back(error.cause());
    }
    std::string text = std::format("{}; {} read now.\n", describe(library), library.filesRead);
    for (const std::string& query : arguments.queries) {
        Json& hits = whole["searches"].emplace_back(Json::array());
        text += '\n' + printable(query) + '\n';
        for (const auto& [passage, similarity] : auditor.search(query, {})) {
            hits.push_back({{"source", passage->source},
                            {"title", passage->title},
                            {"text", passage->text},
                            {"similarity", similarity}});
            text += std::format("{:.2f}  {}\n      {}\n", similarity, printable(passage->source),
                                printable(titled(passage->title, passage->text)));
        }
    }
    if (arguments.json) {
        printJson(whole);
    } else {
        std::cout << text;
    }
}

} // namespace

Command libraryCommand() {
    const auto arguments = std::make_shared<LibraryCommand>();
    return {"library", "Index a knowledge base, or bring its index up to date, and search it",
            joined({{{"PATH", "PATH", "A folder of PDF, Markdown, text or JSONL", &arguments->path,
                      true},
                     {"--search", "TEXT", "Print the three nearest passages; may be repeated",
                      &arguments->queries},
                     embedderOption(arguments->embedder)},
                    arguments->models.engineOptions(),
                    {jsonOption(arguments->json)}}),
            [arguments](const Registry& registry) { runLibrary(*arguments, registry); }};
}

} // namespace cebag::cli
