#include "plugins/datasets/columns.h"

#include <algorithm>

namespace cebag::datasets {

namespace {

ColumnFinder finderFor(const DatasetOptions& options, bool needsImage = true) {
    return {{usualRole("image", needsImage),
             usualRole("question", true),
             {"reference",
              {{"reference"},
               {"references", "ref", "referenceanswer", "answer", "answers", "groundtruth",
                "groundtruthanswer", "gt", "gtanswer", "gold", "goldanswer", "truth", "trueanswer",
                "correctanswer", "expected", "expectedanswer"}}},
             {"id", {{"id"}, {"qid", "questionid"}, {"caseid"}}},
             {"frame", {{"frame", "frames", "framenumber"}}},
             {"window", {{"window", "windows"}}},
             {"split", {{"split"}}},
             usualRole("patient"),
             usualRole("type"),
             {"evidence", {{"evidence"}}},
             {"answer", {}}},
            options.columns};
}

std::vector<std::vector<std::string>> firstRows(const Table& table) {
    std::vector<std::vector<std::string>> rows;
    for (std::size_t index = 0; index < std::min<std::size_t>(table.rows.size(), 5); ++index) {
        rows.push_back(table.rows[index].cells);
        rows.back().resize(table.headers.size());
    }
    return rows;
}

} // namespace

TableOptions tableOptions(const DatasetOptions& options) {
    return {.knowsHeader = std::bind_front(&ColumnFinder::knows, finderFor(options)),
            .stop = options.stop};
}

bool hasQuestions(const Table& table, const DatasetOptions& options) {
    return !finderFor(options).candidates(table, "question").empty();
}

Columns findColumns(const Table& table, const std::string& name, const DatasetOptions& options) {
    const bool hasEvidence = !finderFor(options).candidates(table, "evidence").empty();
    Columns columns = finderFor(options, !hasEvidence).find(table, name);
    if (columns.doubt) {
        std::map<std::string, std::string> guesses;
        for (const auto& [role, column] : columns.byRole) {
            guesses[role] = table.headers[column];
        }
        throw UnclearColumns(columns.doubt->cause(), columns.doubt->nextStep(),
                             {table.headers, firstRows(table), guesses});
    }
    if (hasEvidence && columns["evidence"] == columns["reference"]) {
        throw Error("In " + name +
                        ", the evidence is the column of reference answers, which would give the "
                        "labels away.",
                    "Choose another column as the evidence.");
    }
    if (columns["answer"] == columns["reference"]) {
        // Every answer would be right.
        columns.byRole.erase("reference");
    }
    return columns;
}

} // namespace cebag::datasets
