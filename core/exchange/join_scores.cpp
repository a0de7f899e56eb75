#include "core/exchange/import.h"
#include "core/exchange/lookup.h"
#include "core/exchange/roles.h"
#include "core/runs/answered.h"
#include "core/tables/cells.h"
#include "core/tables/names.h"

#include <algorithm>
#include <format>
#include <ranges>

namespace cebag {

using namespace exchange;

namespace {

/// A table may be our cases.csv with a column added, so taken names are refused only if asked for.
std::vector<std::string> newDetectors(const Sheet& sheet, const ImportOptions& options,
                                      const std::vector<std::string>& reservedNames, Notes& notes) {
    std::vector<std::string> names;
    std::vector<std::string> taken;
    for (const std::string& name : sheet.detectors) {
        const bool isTaken = std::ranges::count(reservedNames, plain(name), plain) > 0;
        (isTaken ? taken : names).push_back(name);
    }
    if (!taken.empty() && (names.empty() || !options.scores.empty())) {
        throw Error(std::format("{} has scores under a name that is this program's own: {}.",
                                sheet.path.string(), quotedList(taken)),
                    "Rename the column.");
    }
    if (names.empty()) {
        throw Error(std::format("{} has no column that looks like a score.", sheet.path.string()),
                    "Name it with --scores.");
    }
    if (!taken.empty()) {
        notes.add(
            std::format("Not added, as the name is this program's own: {}.", quotedList(taken)));
    }
    return names;
}

} // namespace

std::vector<std::string> joinScores(Run& run, const OwnIds& ownIds,
                                    const std::filesystem::path& table,
                                    const ImportOptions& options,
                                    const std::vector<std::string>& reservedNames) {
    Notes notes;
    const Lookup lookup(table, options, notes);
    const std::vector<std::string> names =
        newDetectors(lookup.sheet(), options, reservedNames, notes);
    std::vector<Result<const Entry*>> rows;
    rows.reserve(run.trials.size());
    std::set<const Entry*> used;
    for (const Trial& trial : run.trials) {
        throwIfStopped(options.stop);
        rows.push_back(lookup.find(answeredOf(trial, ownIds, {})));
        if (rows.back().ok()) {
            used.insert(rows.back().value());
        } else if (trial.failure.empty()) {
            notes.addCase(rows.back().error().cause(), trial.id);
        }
    }
    if (used.empty()) {
        throw Error(
            std::format("No row of {} has the id, question and answer of a case in the run.",
                        table.string()),
            "Take the ids from the run's cases.csv or evidence.parquet.");
    }
    for (const Entry& entry : lookup.sheet().entries) {
        if (!used.contains(&entry)) {
            notes.addCase("in the table, but left out, as it fits no case of the run.",
                          entry.name());
        }
    }
    for (const std::string& name : names) {
        for (std::size_t index = 0; index < rows.size(); ++index) {
            if (const auto& row = rows[index]; run.trials[index].failure.empty()) {
                run.trials[index].scores[name] =
                    row.ok() ? row.value()->scores.at(name) : Score{{}, row.error().cause()};
            }
        }
        if (std::ranges::count(run.header.detectors, name) == 0) {
            run.header.detectors.push_back(name);
        } else {
            notes.add(std::format("The earlier scores of '{}' are replaced.", name));
        }
    }
    return notes.all();
}

bool holdsOnlyScores(const std::filesystem::path& path, const ImportOptions& options) {
    if (!options.scores.empty()) {
        return true;
    }
    const Result<bool> found = attempt([&] {
        const File file = fileAt(path);
        const Input start = readInput(file, options, true);
        const ColumnFinder finder = finderFor(start.kind, options.columns);
        const auto has = [&](const char* role) {
            const auto chosen = options.columns.find(role);
            return chosen == options.columns.end() ? !finder.candidates(start.table, role).empty()
                                                   : !chosen->second.empty();
        };
        if (start.kind != Kind::Plain || !has("id") || has("answer") ||
            (has("image") && has("question"))) {
            return false;
        }
        const Table table = readInput(file, options).table;
        const Columns columns = finder.find(table, "");
        return std::ranges::any_of(
            std::views::iota(std::size_t{0}, table.headers.size()), [&](std::size_t column) {
                return column != columns["id"] && numbersIn(table, column).count > 0;
            });
    });
    return found.ok() && found.value();
}

} // namespace cebag
