#include "plugins/datasets/own_rows.h"

#include "core/identity/ids.h"
#include "core/tables/cells.h"
#include "core/text/unicode.h"
#include "plugins/datasets/columns.h"
#include "plugins/datasets/names.h"

#include <QString>

#include <algorithm>
#include <cmath>
#include <format>

namespace cebag::datasets {

namespace {

const Table& sheetOfQuestions(const std::vector<Table>& tables, const Entry& file,
                              const DatasetOptions& options) {
    std::vector<std::string> all;
    std::vector<std::string> likely;
    for (const Table& table : tables) {
        all.push_back(table.sheet);
        if (options.sheet.empty() ? tables.size() == 1 || hasQuestions(table, options)
                                  : folded(table.sheet) == folded(options.sheet)) {
            likely.push_back(table.sheet);
        }
    }
    if (likely.size() == 1) {
        return *std::ranges::find(tables, likely.front(), &Table::sheet);
    }
    const std::string path = file.path().string();
    if (!options.sheet.empty()) {
        throw Error(std::format("{} has no sheet '{}'.", path, options.sheet),
                    all.front().empty() ? "Leave out --sheet, since it is not a workbook."
                                        : std::format("Its sheets are {}.", quotedList(all)));
    }
    if (likely.empty()) {
        // Its columns are unclear, so whoever maps them sees which sheet this is.
        return *std::ranges::max_element(tables, {},
                                         [](const Table& table) { return table.rows.size(); });
    }
    throw Error(std::format("{} has questions in the sheets {}.", path, quotedList(likely)),
                "Choose one with --sheet, or save it as a file of its own.");
}

/// Counted from 0. A data frame with gaps writes "3.0".
std::optional<int> parseFrame(std::string_view text) {
    const double number = QString::fromUtf8(text).toDouble();
    return number >= 1 && number < 1e9 && number == std::trunc(number)
               ? std::optional(static_cast<int>(number) - 1)
               : std::nullopt;
}

/// Gives each image its own item of the cell, or all of them its only one.
template <typename Value>
void distribute(Draft& draft, std::string_view cell, std::optional<Value> ImageChoice::* setting,
                std::optional<Value> (*parse)(std::string_view), const char* role,
                const char* form) {
    if (cell.empty() || !draft.fault.empty()) {
        return;
    }
    const std::vector<std::string> items = itemsOf(cell);
    if (items.size() > 1 && items.size() != draft.images.size()) {
        draft.fault =
            std::format("It has {} {}s. Give one, or one for each image.", items.size(), role);
        return;
    }
    for (std::size_t index = 0; !items.empty() && index < draft.images.size(); ++index) {
        const std::string& item = items[items.size() == 1 ? 0 : index];
        draft.images[index].*setting = parse(item);
        if (!item.empty() && !(draft.images[index].*setting)) {
            draft.fault = std::format("Its {} '{}' is not {}.", role, item, form);
        }
    }
}

void takeEvidence(Draft& draft, const std::string& cell, const DatasetOptions& options) {
    if (!isPassageId(cell)) {
        draft.item.passage = cell;
        return;
    }
    draft.item.passage = options.passageById ? options.passageById(cell) : "";
    if (draft.item.passage.empty() && draft.fault.empty()) {
        draft.fault = "Its evidence is named by an id that this machine does not know. Put the "
                      "text in its place.";
    }
}

} // namespace

std::vector<Draft> readOwnRows(const Entry& file, const DatasetOptions& options) {
    const std::vector<Table> tables = readTables(file.file(), tableOptions(options));
    const Table& table = sheetOfQuestions(tables, file, options);
    const std::string path = file.path().string();
    const Columns columns = findColumns(
        table, tables.size() == 1 ? path : std::format("the sheet '{}' of {}", table.sheet, path),
        options);
    std::vector<Draft> drafts;
    drafts.reserve(table.rows.size());
    for (const Row& row : table.rows) {
        Draft& draft =
            drafts.emplace_back(row, row[columns["question"]], row[columns["reference"]]);
        draft.item.ownId = trimmed(row[columns["id"]]);
        draft.item.split = splitNamed(trimmed(row[columns["split"]]));
        draft.item.patient = keyIn(row[columns["patient"]]);
        draft.item.type = trimmed(row[columns["type"]]);
        takeEvidence(draft, trimmed(row[columns["evidence"]]), options);
        if (columns.has("answer")) {
            draft.item.answer = trimmed(row[columns["answer"]]);
        }
        draft.images = imagesIn(row, columns["image"]);
        distribute(draft, row[columns["frame"]], &ImageChoice::frame, parseFrame, "frame",
                   "a whole number from 1");
        distribute(draft, row[columns["window"]], &ImageChoice::window, parseWindow, "window",
                   "a width and a level, such as '80, 40'");
    }
    return drafts;
}

} // namespace cebag::datasets
