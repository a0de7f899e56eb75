#include "core/exchange/import.h"

#include "core/exchange/authors.h"
#include "core/exchange/identities.h"
#include "core/exchange/label_columns.h"
#include "core/exchange/observation.h"
#include "core/exchange/score_columns.h"
#include "core/identity/ids.h"
#include "core/tables/cells.h"
#include "core/tables/names.h"
#include "core/text/unicode.h"

#include <algorithm>
#include <format>

namespace cebag {

using namespace exchange;

namespace {

constexpr const char* unnamedDataset = "Imported answers";

/// A list of acceptable answers is written as ours are.
std::string referenceIn(std::string_view cell) {
    if (!cell.starts_with('[')) {
        return trimmed(cell);
    }
    std::string reference;
    for (const std::string& item : listIn(cell)) {
        reference.append(reference.empty() ? "" : itemSeparator).append(trimmed(item));
    }
    return reference;
}

std::optional<bool> closedIn(std::string_view cell) {
    const std::string word = plain(cell);
    if (word == "open" || word == "openended" || word == "closed" || word == "closedended") {
        return word.starts_with("closed");
    }
    return std::nullopt;
}

void describeOurs(Trial& trial, const Entry& entry) {
    trial.image = entry["image"];
    if (std::vector<std::string> ids = itemsOf(trial.image); std::ranges::all_of(ids, isImageId)) {
        trial.imageIds = std::move(ids);
    }
    trial.question = entry["question"];
    if (entry.has("reference")) {
        trial.reference = entry["reference"];
    }
    trial.type = entry["type"];
    trial.failure = entry.has("fault") ? entry["fault"] : entry["failure"];
    trial.review = entry.review;
}

void describeOthers(Trial& trial, const Entry& entry, Notes& notes) {
    trial.question = trimmed(entry[entry.has("question") ? "question" : "prompt"]);
    if (std::string reference = referenceIn(entry["reference"]); !reference.empty()) {
        trial.reference = std::move(reference);
    }
    const std::optional<bool> closedByType = closedIn(entry["type"]);
    trial.type = closedByType ? "" : trimmed(entry["type"]);
    for (const std::optional<bool> closed :
         {closedIn(entry["closed"]), closedByType,
          trial.reference ? std::optional(isYesOrNo(*trial.reference)) : std::nullopt}) {
        trial.closed = trial.closed ? trial.closed : closed;
    }
    // Another program's message may hold a path, so it goes no further than the screen.
    const bool failed = !isMissing(entry["failure"]) && flagIn(entry["failure"]) != false;
    if (entry.has("fault") || failed) {
        trial.failure = entry.has("fault") ? entry["fault"] : "The file says that it failed.";
        notes.addCase(trial.failure, entry.name());
        if (failed) {
            notes.addCase(std::format("the error was '{}'.", entry["failure"]), entry.name());
        }
    }
}

Trial trialOf(const Entry& entry, const Sheet& sheet, const RunHeader& header, Notes& notes) {
    Trial trial{.closed = flagIn(entry["closed"])};
    if (isOurs(sheet.kind)) {
        describeOurs(trial, entry);

    } else {
        describeOthers(trial, entry, notes);
    }
    if (isAuthors(sheet.kind) && header.mode != "all") {
        trial.closed = header.mode == "closed";
    }
    if (entry.has("answer") && (trial.failure.empty() || isOurs(sheet.kind))) {
        trial.seen = std::make_shared<const Observation>(observationOf(entry, sheet.kind, notes));
    }
    if (!trial.failure.empty()) {
        return trial;
    }
    trial.scores = entry.scores;
    for (const std::string& detector : sheet.detectors) {
        trial.scores.try_emplace(detector, Score{{}, "The file of these scores does not have it."});
    }
    if (isOurs(sheet.kind) && trial.scores.contains("sigma_only") &&
        trial.scores.contains("e_only")) {
        trial.scores.erase("cebag_tuned"); // It is fitted anew, and so follows later reviews.
    }
    if (header.labelling) {
        trial.labels[header.labelling->title] =
            entry.label.value_or(Label::none("The file of labels does not have it."));
    }
    return trial;
}

/// Empty unless all name the same, and that is no path.
std::string modelOf(const Sheet& sheet, Notes& notes) {
    std::set<std::string> names;
    for (const Entry& entry : sheet.entries) {
        names.insert(trimmed(entry["model"]));
    }
    names.erase("");
    if (names.size() > 1) {
        notes.add(std::format("The answers of {} are in one run.",
                              quotedList({names.begin(), names.end()})));
    }
    const std::string name = names.size() == 1 ? *names.begin() : "";
    const bool isPath = name.find_first_of("/.~") == 0 || name.find('\\') != std::string::npos ||
                        std::ranges::count(name, '/') > 1;
    return isPath ? "" : name;
}

RunHeader headerOf(const Sheet& sheet, Notes& notes) {
    RunHeader header = sheet.header.value_or(headerOfPrefix(sheet.prefix));
    header.imported = true;
    header.mode = header.mode.empty() ? "all" : header.mode;
    header.model = header.model.empty() ? modelOf(sheet, notes) : header.model;
    // The evidence can give our own detectors' scores again, but no outside column's.
    std::erase_if(header.detectors, [&](const std::string& name) {
        return builtInName(name) != name && std::ranges::count(sheet.detectors, name) == 0;
    });
    for (const std::string& detector : sheet.detectors) {
        if (std::ranges::count(header.detectors, detector) == 0) {
            header.detectors.push_back(detector);
        }
    }
    if (!header.labelling && !sheet.labelling.empty()) {
        header.labelling = Labelling{"import", sheet.labelling};
    }
    return header;
}

ImportedRun runOf(Sheet sheet, const ImportOptions& options, Notes& notes) {
    if (sheet.entries.empty()) {
        throw Error(std::format("{} has no rows below its header.", sheet.path.string()),
                    "Check that it is the file you meant.");
    }
    if (!sheet.hasAnswers && sheet.detectors.empty()) {
        throw Error(std::format("{} has neither answers nor scores.", sheet.path.string()),
                    "Name the column of answers with --columns answer=HEADER, or those of scores "
                    "with --scores.");
    }
    if (sheet.idsArePlaces) {
        std::ranges::stable_sort(sheet.entries, {},
                                 [](const Entry& entry) { return numberIn(entry.id); });
    }
    ImportedRun imported{{headerOf(sheet, notes)}};
    std::vector<Trial>& trials = imported.run.trials;
    trials.reserve(sheet.entries.size());
    for (const Entry& entry : sheet.entries) {
        throwIfStopped(options.stop);
        trials.push_back(trialOf(entry, sheet, imported.run.header, notes));
        // The authors' numbers may have gaps, and their other files are joined by them.
        const auto row = static_cast<double>(trials.size() - 1);
        trials.back().position = static_cast<int>(
            sheet.idsArePlaces ? std::clamp(numberIn(entry.id).value_or(row), 0.0, 1e9) : row);
    }
    identify(imported, sheet, options.keepIds, notes);
    return imported;
}

/// Our files are of one run if they lie together, and the authors' if they share a prefix. Any
/// others are all of one run, which is the only other one if there is such.
std::map<std::string, std::vector<Sheet>> byRun(std::vector<Sheet> sheets) {
    std::set<std::filesystem::path> exports;
    for (const Sheet& sheet : sheets) {
        if (isOurs(sheet.kind)) {
            exports.insert(sheet.path.parent_path());
        }
    }
    std::map<std::string, std::vector<Sheet>> runs;
    std::vector<Sheet> others;
    for (Sheet& sheet : sheets) {
        const std::filesystem::path folder = sheet.path.parent_path();
        if (isOurs(sheet.kind)) {
            runs[folder.string() + '/'].push_back(std::move(sheet));
        } else if (!isAuthors(sheet.kind)) {
            others.push_back(std::move(sheet));
        } else if (!exports.contains(folder) && !exports.contains(folder.parent_path())) {
            runs[sheet.prefix].push_back(std::move(sheet));
        }
    }
    if (!others.empty()) {
        const std::string key = runs.size() == 1 ? runs.begin()->first : "/others";
        std::ranges::move(others, std::back_inserter(runs[key]));
    }
    return runs;
}

/// The columns of the per-sample files are not published, and one that is unlike our guess must
/// not bar the rest of a zip.
void leaveOutUnkeyed(std::vector<Sheet>& sheets, Notes& notes) {
    const bool anyKeyed = std::ranges::any_of(sheets, &Sheet::hasIds);
    std::erase_if(sheets, [&](const Sheet& sheet) {
        const bool unkeyed = anyKeyed && sheet.kind == Kind::PerSample && !sheet.hasIds;
        if (unkeyed) {
            notes.add(std::format("{} is left out, as it has no img_idx. Name the column that "
                                  "numbers its cases with --columns id=HEADER.",
                                  sheet.path.string()));
        }
        return unkeyed;
    });
}

/// The user's names go before the files' where there is one run to name.
void name(std::vector<ImportedRun>& runs, const ImportOptions& options) {
    std::map<std::string, int> uses;
    for (ImportedRun& imported : runs) {
        RunHeader& header = imported.run.header;
        for (const auto& [text, given] : {std::pair(&header.dataset, options.dataset),
                                          std::pair(&header.model, options.model)}) {
            if (text->empty() || (runs.size() == 1 && !given.empty())) {
                *text = given;
            }
        }
        header.dataset = header.dataset.empty() ? unnamedDataset : header.dataset;
        if (const int use = ++uses[prefixOf(header)]; use > 1) {
            header.dataset += std::format(" {}", use);
        }
    }
}

} // namespace

Imported importRuns(const std::vector<std::filesystem::path>& files, const ImportOptions& options) {
    std::vector<Input> inputs;
    std::vector<Input> summaries;
    for (Input& input : readInputs(files, options)) {
        (input.kind == Kind::Summary ? summaries : inputs).push_back(std::move(input));
    }
    if (inputs.empty()) {
        throw Error(summaries.empty() ? "No file was given."
                                      : std::format("{} is a summary, and has no cases.",
                                                    summaries.front().path.string()),
                    "Give the files of cases with it, such as _hallscore.csv and _green.csv, or "
                    "the whole zip.");
    }
    Notes notes;
    auto groups = byRun(sheetsOf(std::move(inputs), options, notes));
    Imported imported;
    imported.runs.reserve(groups.size());
    std::map<std::string, RunHeader*> byPrefix;
    for (auto& [key, sheets] : groups) {
        leaveOutUnkeyed(sheets, notes);
        imported.runs.push_back(runOf(joined(std::move(sheets), notes), options, notes));
        byPrefix[key] = &imported.runs.back().run.header;
    }
    for (const Input& summary : summaries) {
        addPublished(summary, byPrefix, notes);
    }
    name(imported.runs, options);
    imported.notes = notes.all();
    return imported;
}

} // namespace cebag
