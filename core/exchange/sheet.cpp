#include "core/exchange/sheet.h"

#include "core/exchange/evidence_table.h"
#include "core/exchange/header_json.h"
#include "core/exchange/label_columns.h"
#include "core/exchange/roles.h"
#include "core/exchange/score_columns.h"
#include "core/tables/cells.h"
#include "core/tables/names.h"
#include "core/text/unicode.h"

#include <algorithm>
#include <format>
#include <unordered_map>

namespace cebag::exchange {

namespace {

/// GREEN is given the question before each answer.
void removeQuestion(Entry& entry) {
    const std::string question = trimmed(entry["question"]);
    for (const char* role : {"answer", "reference"}) {
        if (const std::string text = trimmed(entry[role]);
            !question.empty() && text.starts_with(question)) {
            entry.cells[role] = trimmed(std::string_view(text).substr(question.size()));
        }
    }
}

Entry entryOf(const Row& row, const Columns& columns, Cells cells, Kind kind) {
    if (!row.fault.empty()) {
        // Its cells may have slipped, and put a name where the question should be.
        return {.row = row.number, .cells = {{"fault", row.fault}}};
    }
    Entry entry{row.number, keyIn(row[columns["id"]]), std::move(cells)};
    for (const auto& [role, column] : columns.byRole) {
        if (!row[column].empty() || role == "answer") {
            entry.cells.try_emplace(role, row[column]);
        }
    }
    for (const EmbeddedImage& image : row.images) {
        entry.cells["shown"].append(image.source->name).append(itemSeparator);
    }
    if (kind == Kind::Green) {
        removeQuestion(entry);
    }
    std::erase_if(entry.cells,
                  [](const auto& cell) { return cell.second.empty() && cell.first != "answer"; });
    if (isOurs(kind) && !entry.has("stop_reason") && entry["answer"].empty()) {
        entry.cells.erase("answer"); // The run had not come to it, or it failed.
    }
    return entry;
}

/// A row of totals or of units would pass for a case with an empty answer.
void markRowsThatAreNoCases(Table& table, const Columns& columns) {
    for (Row& row : table.rows) {
        const auto isBlank = [&](const char* role) { return trimmed(row[columns[role]]).empty(); };
        if (row.fault.empty() && isBlank("question") && isBlank("answer") && isBlank("reference") &&
            isBlank("failure")) {
            row.fault = "It has neither a question nor an answer.";
        }
    }
}

void refuseRepeatedIds(const Sheet& sheet) {
    std::unordered_map<std::string_view, std::size_t> rows;
    for (const Entry& entry : sheet.entries) {
        if (const auto [first, isNew] = rows.try_emplace(entry.id, entry.row);
            !isNew && !entry.id.empty()) {
            throw Error(std::format("In {}, rows {} and {} have the same id, '{}'.",
                                    sheet.path.string(), first->second, entry.row, entry.id),
                        "Keep one row for each case, and one file for each model. If that column "
                        "is no id, say so with --columns id=HEADER, or id= for none.");
        }
    }
}

Sheet sheetOf(Input input, const ImportOptions& options, bool answerIsReference, Notes& notes) {
    const Columns columns = columnsOf(input, options, answerIsReference, notes);
    if (input.kind == Kind::Plain && columns.has("question") && columns.has("answer")) {
        markRowsThatAreNoCases(input.table, columns);
    }
    const Table& table = input.table;
    Sheet sheet{input.path, input.kind, input.prefix};
    sheet.hasIds = columns.has("id");
    sheet.idsArePlaces = sheet.hasIds && plain(table.headers[columns["id"]]) == "imgidx";
    sheet.hasAnswers =
        columns.has("answer") || std::ranges::any_of(input.completions, [](const Cells& cells) {
            return cells.contains("answer") || cells.contains("fault");
        });
    input.completions.resize(table.rows.size());
    sheet.entries.reserve(table.rows.size());
    for (std::size_t index = 0; index < table.rows.size(); ++index) {
        throwIfStopped(options.stop);
        sheet.entries.push_back(
            entryOf(table.rows[index], columns, std::move(input.completions[index]), input.kind));
    }
    refuseRepeatedIds(sheet);
    addLabels(sheet, table, columns, notes);
    addScores(sheet, table, columns, options, notes);
    if (input.kind == Kind::Evidence) {
        sheet.header = headerFromJson(table.metadata.at(evidenceMetadataKey), input.path);
    }
    return sheet;
}

void requireColumn(const std::vector<Input>& inputs, const std::string& header) {
    if (!header.empty() && std::ranges::all_of(inputs, [&](const Input& input) {
            return columnsCalled(input.table, header).empty();
        })) {
        throw Error(std::format("{} has no column '{}'{}.", inputs.front().path.string(), header,
                                inputs.size() > 1 ? ", nor has any other of the files" : ""),
                    std::format("Its columns are {}.", quotedList(inputs.front().table.headers)));
    }
}

} // namespace

std::string_view Entry::operator[](std::string_view role) const {
    const auto found = cells.find(role);
    return found == cells.end() ? std::string_view() : found->second;
}

std::string Entry::name() const {
    return id.empty() ? std::format("row {}", row) : id;
}

std::vector<Sheet> sheetsOf(std::vector<Input> inputs, const ImportOptions& options, Notes& notes) {
    for (const auto& [role, header] : options.columns) {
        requireColumn(inputs, header);
    }
    for (const std::string& header : options.scores) {
        requireColumn(inputs, header);
    }
    const bool answerIsReference = std::ranges::any_of(
        inputs, [&](const Input& input) { return namesAnswersOtherwise(input, options); });
    std::vector<Sheet> sheets;
    sheets.reserve(inputs.size());
    for (Input& input : inputs) {
        sheets.push_back(sheetOf(std::move(input), options, answerIsReference, notes));
    }
    return sheets;
}

} // namespace cebag::exchange
