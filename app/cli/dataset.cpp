#include "app/cli/dataset_options.h"
#include "app/cli/json.h"
#include "app/cli/terminal.h"
#include "core/tables/table.h"
#include "core/text/unicode.h"

#include <algorithm>
#include <format>
#include <iostream>

namespace cebag::cli {

namespace {

const std::string& idOf(const Case& item) {
    return item.id.empty() ? item.ownId : item.id;
}

std::string imagesOf(const Case& item, std::string (*nameOf)(const ImageSource&)) {
    std::string names;
    for (const Source& image : item.images) {
        names.append(names.empty() ? "" : itemSeparator).append(nameOf(*image));
    }
    return names;
}

Json jsonOf(const Dataset& dataset) {
    // An ordered object copies its values as it grows, so the long lists are filled in place.
    Json whole{{"name", dataset.name}, {"cases", Json::array()}, {"skipped", Json::array()}};
    for (const Case& item : dataset.cases) {
        Json entry = Json::object();
        entry.get_ref<Json::object_t&>().reserve(6);
        entry["id"] = idOf(item);
        entry["image"] = imagesOf(item, [](const ImageSource& image) { return image.name; });
        entry["question"] = item.question;
        entry["reference"] = orNull(item.reference);
        entry["split"] = item.split;
        entry["closed"] = orNull(item.closed);
        if (!item.passage.empty()) {
            entry["evidence"] = item.passage;
        }
        whole["cases"].push_back(std::move(entry));
    }
    for (const SkippedRow& row : dataset.skipped) {
        whole["skipped"].push_back({{"row", row.row}, {"reason", row.reason}, {"file", row.file}});
    }
    return whole;
}

void print(const Dataset& dataset) {
    for (const Case& item : dataset.cases) {
        std::cout << std::format("{}\t{}\t{}\t{}\n", printable(idOf(item)),
                                 printable(imagesOf(item, shortName)), printable(item.question),
                                 printable(item.reference.value_or("")));
    }
    printSkipped(dataset.skipped);
    const auto count = [&](std::optional<bool> closed) {
        return std::ranges::count(dataset.cases, closed, &Case::closed);
    };
    printNote(std::format("{}. Cases: {} ({} open, {} closed, {} with no reference). Skipped: {}.",
                          dataset.name, dataset.cases.size(), count(false), count(true),
                          count(std::nullopt), dataset.skipped.size()));
    if (dataset.cases.empty() && !dataset.skipped.empty()) {
        printNote("If the images are elsewhere, give their folder with --images.");
    }
}

} // namespace

Command datasetCommand() {
    struct Arguments {
        DatasetArguments dataset;
        bool download = false;
        bool json = false;
    };
    const auto arguments = std::make_shared<Arguments>();
    std::vector<Option> options = arguments->dataset.options("PATH");
    options.push_back({"--download", "",
                       "Fetch the dataset from the hub if it is not on this machine",
                       &arguments->download});
    options.push_back(jsonOption(arguments->json));
    return {"dataset", "List the cases of a published dataset, or of your own table", options,
            [arguments](const Registry& registry) {
                const Dataset dataset =
                    loadCases(arguments->dataset.choice(), registry, arguments->download);
                if (arguments->json) {
                    printJson(jsonOf(dataset));
                } else {
                    print(dataset);
                }
            }};
}

} // namespace cebag::cli
