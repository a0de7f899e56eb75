#include "core/exchange/identities.h"

#include "core/identity/groups.h"
#include "core/identity/ids.h"
#include "core/tables/cells.h"
#include "core/tables/names.h"
#include "core/text/unicode.h"

#include <algorithm>
#include <array>
#include <format>
#include <ranges>
#include <unordered_map>

namespace cebag::exchange {

namespace {

bool idsAreHarmless(const Sheet& sheet) {
    const double limit =
        sheet.idsArePlaces ? 1e9 : 100 + 10 * static_cast<double>(sheet.entries.size());
    return isOurs(sheet.kind) || std::ranges::all_of(sheet.entries, [&](const Entry& entry) {
               return entry.id.empty() || isCaseId(entry.id) ||
                      (entry.id.find_first_not_of("0123456789") == std::string::npos &&
                       numberIn(entry.id).value_or(limit) < limit);
           });
}

/// It leaves out the answer, so that two models' answers to the same questions can be compared, and
/// the image's name, since a hash of a short name can be undone by trying them all.
std::string contentOf(const Entry& entry, const Trial& trial) {
    return trial.question.empty()
               ? digestOf(std::array{std::string(entry["answer"]), trial.failure})
               : digestOf(std::array{trial.question, trial.reference.value_or("")});
}

/// For rows of equal content. If this does not tell them apart, their order changes nothing.
bool goesBefore(const Entry& one, const Entry& other) {
    const auto names = [](const Entry& entry) {
        return std::tuple(entry["image"], entry["patient"], std::string_view(entry.id));
    };
    const auto numbers = [](const Entry& entry) {
        std::vector<std::optional<double>> values;
        std::ranges::transform(entry.scores, std::back_inserter(values),
                               [](const auto& score) { return score.second.value; });
        return values;
    };
    if (names(one) != names(other)) {
        return names(one) < names(other);
    }
    return one.cells == other.cells ? numbers(one) < numbers(other) : one.cells < other.cells;
}

void giveIds(ImportedRun& imported, const Sheet& sheet, bool keepIds) {
    std::vector<Trial>& trials = imported.run.trials;
    std::unordered_map<std::string, std::vector<std::size_t>> byContent;
    for (std::size_t index = 0; index < trials.size(); ++index) {
        const Entry& entry = sheet.entries[index];
        if (keepIds && !entry.id.empty()) {
            trials[index].id = entry.id;
            if (isOurs(sheet.kind) && entry.has("own_id")) {
                imported.ownIds[entry.id] = entry["own_id"];
            }
        } else {
            byContent[contentOf(entry, trials[index])].push_back(index);
        }
    }
    for (auto& [content, repeats] : byContent) {
        std::ranges::sort(repeats, [&](std::size_t one, std::size_t other) {
            return goesBefore(sheet.entries[one], sheet.entries[other]);
        });
        for (std::size_t rank = 0; const std::size_t index : repeats) {
            // With their number in it, a file that lacks one of them cannot shift the others' ids.
            trials[index].id =
                caseId(std::array{content, std::format("{} of {}", ++rank, repeats.size())});
            const Entry& entry = sheet.entries[index];
            imported.ownIds[trials[index].id] =
                sheet.hasIds ? entry.name() : std::to_string(entry.row);
        }
    }
}

/// Cases that have one of these in common are in one group. Each starts with its role.
std::vector<std::string> linksOf(const Entry& entry) {
    std::vector<std::string> links;
    const auto add = [&](const char* role, std::string_view cell) {
        if (std::string key = keyIn(cell); !key.empty()) {
            std::ranges::replace(key, '\\', '/');
            links.push_back(role + (':' + folded(key)));
        }
    };
    add("patient", entry["patient"]);
    add("group", entry["group"]);
    if (!entry.has("image")) {
        add("passage", passageId(trimmed(entry["evidence"])));
    }
    for (const char* role : {"image", "shown"}) {
        for (const std::string& image : listIn(entry[role])) {
            add("image", image);
        }
    }
    return links;
}

void giveGroups(Run& run, const Sheet& sheet) {
    std::vector<std::vector<std::string>> links;
    std::ranges::transform(sheet.entries, std::back_inserter(links), linksOf);
    assignGroups(run.trials, links);
    run.header.groupedBy = "case";
    for (const std::string& link : links | std::views::join) {
        if (run.header.groupedBy != "patient") {
            const std::string role = link.substr(0, link.find(':'));
            run.header.groupedBy = role == "group" ? "patient" : role;
        }
    }
}

/// Our cases.csv does not say what its groups are, but they show it.
void keepGroups(Run& run, const Sheet& sheet) {
    std::unordered_map<std::string, std::string> images;
    bool byPatient = false;
    bool byImage = false;
    for (std::size_t index = 0; index < run.trials.size(); ++index) {
        Trial& trial = run.trials[index];
        const Entry& entry = sheet.entries[index];
        trial.group = entry["group"];
        const auto [first, isNew] =
            images.try_emplace(trial.group.empty() ? trial.id : trial.group, trial.image);
        byPatient = byPatient || first->second != trial.image;
        byImage = byImage || !isNew || !trial.image.empty();
    }
    if (run.header.groupedBy.empty()) {
        const char* otherwise = byImage ? "image" : "case";
        run.header.groupedBy = byPatient ? "patient" : otherwise;
    }
}

} // namespace

void identify(ImportedRun& imported, const Sheet& sheet, bool keepIds, Notes& notes) {
    keepIds = keepIds || idsAreHarmless(sheet);
    giveIds(imported, sheet, keepIds);
    if (!keepIds) {
        notes.add("The file's ids could identify someone, so the run has its own. --keep-ids keeps "
                  "them.");
    }
    if (isOurs(sheet.kind)) {
        keepGroups(imported.run, sheet);
        return;
    }
    for (std::size_t index = 0; index < sheet.entries.size(); ++index) {
        if (const std::string text = trimmed(sheet.entries[index]["evidence"]); !text.empty()) {
            imported.passages[imported.run.trials[index].passageId = passageId(text)] = text;
        }
    }
    giveGroups(imported.run, sheet);
    if (imported.run.header.groupedBy == "case") {
        notes.add("No column gives an image or a patient, so cases count as independent. If they "
                  "share images, the intervals are too narrow.");
    }
}

} // namespace cebag::exchange
