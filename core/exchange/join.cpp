#include "core/exchange/sheet.h"
#include "core/tables/names.h"

#include <QString>

#include <algorithm>
#include <format>
#include <ranges>
#include <unordered_map>

namespace cebag::exchange {

namespace {

std::string simplified(std::string_view text) {
    return QString::fromUtf8(text).simplified().toStdString();
}

bool isLabelled(const Entry& entry) {
    return entry.label && entry.label->hallucinated;
}

/// What `entry` has already stays. Returns whether any of that was contradicted.
bool fill(Entry& entry, Entry other, Kind kind) {
    bool contradicted = false;
    if (kind == Kind::Completions && entry.has("answer") != other.has("answer")) {
        // A request that failed was sent again.
        for (Entry* attempt : {&entry, &other}) {
            attempt->cells.erase("fault");
            attempt->cells.erase("failure");
        }
    }
    entry.cells.merge(other.cells);
    if (kind == Kind::Evidence) {
        return false;
    }
    if (isLabelled(entry) && isLabelled(other)) {
        contradicted = entry.label.value_or(Label()).hallucinated !=
                       other.label.value_or(Label()).hallucinated;
    } else if (!entry.label || isLabelled(other)) {
        entry.label = std::move(other.label);
    }
    for (auto& [name, score] : other.scores) {
        if (Score& kept = entry.scores[name]; !kept.value) {
            kept = std::move(score);
        } else if (score.value && !qFuzzyCompare(static_cast<float>(*score.value) + 1,
                                                 static_cast<float>(*kept.value) + 1)) {
            contradicted = true;
        }
    }
    return contradicted;
}

void addEntries(Sheet& whole, Sheet& sheet, Notes& notes) {
    std::unordered_map<std::string, std::size_t> places;
    for (std::size_t index = 0; index < whole.entries.size(); ++index) {
        places.emplace(whole.entries[index].id, index);
    }
    places.erase("");
    const std::string file = sheet.path.string();
    // Questions or scores alone make no case, and nor does a row deleted from our cases.csv.
    const bool makesCases = (sheet.hasAnswers || !whole.hasAnswers) && sheet.kind != Kind::Evidence;
    std::size_t joins = 0;
    for (Entry& entry : sheet.entries) {
        const std::string name = entry.name();
        const auto place = places.find(entry.id);
        if (place == places.end() && makesCases) {
            whole.entries.push_back(std::move(entry));
            ++joins;
        } else if (place == places.end()) {
            notes.addCase(std::format("left out of {}, as no answer has the same id.", file), name);
        } else if (const std::string role = differenceBetween(whole.entries[place->second], entry);
                   !role.empty()) {
            notes.addCase(std::format("left out of {}, which has another {}.", file, role), name);
        } else {
            if (fill(whole.entries[place->second], std::move(entry), sheet.kind)) {
                notes.addCase(std::format("another label or score in {} is passed over.", file),
                              name);
            }
            ++joins;
        }
    }
    if (joins == 0 && !isAuthors(sheet.kind)) {
        throw Error(std::format("No row of {} has the id, question and answer of one in {}.", file,
                                whole.path.string()),
                    "Import one model's answers at a time, with files that share their ids.");
    }
}

} // namespace

std::string differenceBetween(const Entry& one, const Entry& other) {
    const auto differs = [&](const char* role, std::string (*formOf)(std::string_view)) {
        return one.has(role) && other.has(role) && one[role] != other[role] &&
               formOf(one[role]) != formOf(other[role]);
    };
    // The hub's copies of the datasets have their questions in lower case.
    if (differs("question", plain)) {
        return "question";
    }
    return differs("answer", simplified) ? "answer" : "";
}

Sheet joined(std::vector<Sheet> sheets, Notes& notes) {
    for (const Sheet& sheet : sheets) {
        if (!sheet.hasIds && sheets.size() > 1) {
            throw Error(std::format("{} has no id column, and files are never joined by the order "
                                    "of their rows.",
                                    sheet.path.string()),
                        "Name it with --columns id=HEADER, or import the file alone.");
        }
    }
    std::ranges::stable_sort(
        sheets, {}, [](const Sheet& sheet) { return std::pair(!sheet.hasAnswers, sheet.kind); });
    Sheet whole = std::move(sheets.front());
    for (Sheet& sheet : sheets | std::views::drop(1)) {
        addEntries(whole, sheet, notes);
        for (const std::string& detector : sheet.detectors) {
            if (std::ranges::count(whole.detectors, detector) == 0) {
                whole.detectors.push_back(detector);
            }
        }
        if (whole.labelling.empty()) {
            whole.labelling = sheet.labelling;
        }
        if (!whole.header) {
            whole.header = sheet.header;
        }
    }
    return whole;
}

} // namespace cebag::exchange
