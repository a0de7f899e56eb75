#include "core/exchange/forecast_table.h"

#include "core/exchange/label_columns.h"
#include "core/tables/cells.h"

#include <algorithm>
#include <format>

namespace cebag {

ForecastTable readForecasts(const std::filesystem::path& table, const std::string& score,
                            const std::string& label) {
    const ColumnFinder finder({{"score"}, {"label"}}, {{"score", score}, {"label", label}});
    const std::vector<Table> sheets =
        readTables(File(table), {std::bind_front(&ColumnFinder::knows, finder)});
    const auto hasScores = [&](const Table& sheet) { return !columnsCalled(sheet, score).empty(); };
    if (std::ranges::count_if(sheets, hasScores) > 1) {
        throw Error(std::format("Several sheets of {} have a column '{}'.", table.string(), score),
                    "Save the one that you mean as a file of its own.");
    }
    const auto found = std::ranges::find_if(sheets, hasScores);
    const Table& rows = found == sheets.end() ? sheets.front() : *found;
    const Columns columns = finder.find(rows, table.string());
    if (columns.doubt || !columns.has("score") || !columns.has("label")) {
        throw Error(columns.doubt ? columns.doubt->cause() : "A column's name is empty.",
                    "Give the headers of two of its columns with --score and --label.");
    }
    const Numbers numbers = numbersIn(rows, columns["score"]);
    if (!numbers.unread.empty()) {
        throw Error(std::format("In {}, the '{}' of row {} is not a finite number.", table.string(),
                                score, rows.rows[numbers.unread.front()].number),
                    "Mend it, or empty it to leave the row out.");
    }
    exchange::Sheet sheet{table};
    for (const Row& row : rows.rows) {
        sheet.entries.push_back({row.number});
    }
    exchange::Notes notes;
    addLabels(sheet, rows, columns, notes);

    ForecastTable read;
    for (std::size_t i = 0; i < rows.rows.size(); ++i) {
        const std::optional<double>& value = numbers.values[i];
        const std::optional<bool> wrong = sheet.entries[i].label.value_or(Label()).hallucinated;
        if (value && wrong) {
            read.risks.push_back({*value, *wrong});
        }
    }
    if (read.risks.empty()) {
        throw Error(std::format("No row of {} has both a score and a label.", table.string()),
                    "Check --score and --label.");
    }
    if (const std::size_t left = rows.rows.size() - read.risks.size(); left > 0) {
        read.notes.push_back(std::format("{} of {} rows lack a score or a label, and are left out.",
                                         left, rows.rows.size()));
    }
    return read;
}

} // namespace cebag
