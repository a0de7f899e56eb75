#include "core/spans/corpus.h"

#include "core/tables/column_finder.h"
#include "core/tables/span_cell.h"
#include "core/text/unicode.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <format>

namespace cebag::spans {

namespace {

namespace fs = std::filesystem;

constexpr const char* ragTruthAnswers = "response.jsonl";
constexpr const char* ragTruthSources = "source_info.jsonl";

/// A line for each value, after the key that it is under.
void addLines(const nlohmann::json& value, const std::string& name, std::string& lines) {
    if (!value.is_structured()) {
        lines += name + ": " + (value.is_string() ? value.get<std::string>() : value.dump()) + '\n';
        return;
    }
    for (const auto& [key, part] : value.items()) {
        addLines(part, value.is_array() ? name : trimmed(std::format("{} {}", name, key)), lines);
    }
}

/// RAGTruth gives a passage as text, and a question or a record as an object.
std::string proseOf(std::string_view cell) {
    const nlohmann::json value = nlohmann::json::parse(cell, nullptr, false);
    if (!value.is_object()) {
        return std::string(cell);
    }
    std::string lines;
    addLines(value, "", lines);
    return lines;
}

std::pair<Table, Columns> tableAt(const fs::path& path, const std::vector<ColumnRole>& roles,
                                  const std::stop_token& stop) {
    const ColumnFinder finder(roles, {});
    Table table =
        std::move(readTables(fileAt(path),
                             {std::bind_front(&ColumnFinder::knows, &finder), false, stop, true})
                      .front());
    Columns columns = finder.find(table, path.string());
    if (columns.doubt) {
        throw Error(
            columns.doubt->cause(),
            "Give a table with the columns evidence, answer and spans, or RAGTruth's folder.");
    }
    return {std::move(table), std::move(columns)};
}

std::map<std::string, std::string, std::less<>> contextsIn(const fs::path& path,
                                                           const std::stop_token& stop) {
    const auto [table, columns] =
        tableAt(path, {{"id", {{"sourceid"}}, true}, {"text", {{"sourceinfo"}}, true}}, stop);
    std::map<std::string, std::string, std::less<>> contexts;
    for (const Row& row : table.rows) {
        contexts.emplace(row[columns["id"]], proseOf(row[columns["text"]]));
    }
    return contexts;
}

} // namespace

Corpus readCorpus(const fs::path& path, const std::stop_token& stop) {
    std::error_code absent;
    const fs::path file = fs::is_directory(path, absent) ? path / ragTruthAnswers : path;
    const fs::path sources = file.parent_path() / ragTruthSources;
    const bool ragTruth = file.filename() == ragTruthAnswers && fs::exists(sources, absent);
    const ColumnRole evidence =
        ragTruth ? ColumnRole{"evidence", {{"sourceid"}}, true}
                 : ColumnRole{"evidence", {{"evidence", "context", "passage", "report"}}, true};
    const auto [table, columns] = tableAt(file,
                                          {evidence,
                                           {"answer", {{"answer", "response", "output"}}, true},
                                           {"spans", {{"spans"}, {"labels"}}, true},
                                           {"model", {{"model", "generator"}}}},
                                          stop);
    const auto contexts = ragTruth ? contextsIn(sources, stop) : decltype(contextsIn({}, {}))();
    std::map<std::string, std::vector<LabelledAnswer>> byContext;
    for (const Row& row : table.rows) {
        try {
            std::string context(row[columns["evidence"]]);
            if (ragTruth) {
                context = contexts.contains(context) ? contexts.at(context) : "";
            }
            const std::string_view text = row[columns["answer"]];
            if (!row.fault.empty() || trimmed(context).empty() || trimmed(text).empty()) {
                throw Error(row.fault.empty() ? "It lacks its evidence or its answer." : row.fault,
                            "Mend the row, or remove it.");
            }
            byContext[context].push_back({row.number, std::string(text),
                                          spansIn(row[columns["spans"]], text),
                                          trimmed(row[columns["model"]])});
        } catch (const Error& error) {
            throw Error(std::format("{}, row {}: {}", file.string(), row.number, error.cause()),
                        error.nextStep());
        }
    }
    Corpus corpus{ragTruth ? "RAGTruth" : "Own table"};
    for (auto& [context, answers] : byContext) {
        std::ranges::stable_sort(answers, {}, &LabelledAnswer::text);
        corpus.sources.push_back({context, std::move(answers)});
    }
    return corpus;
}

std::vector<float> wordLabelsOf(const LabelledAnswer& answer) {
    std::vector<float> labels;
    for (const TextSpan& word : wordSpansOf(answer.text)) {
        const auto coversMost = [&](const TextSpan& span) {
            const TextSpan common{std::max(span.start, word.start), std::min(span.end, word.end)};
            return span.overlaps(word) && 2 * characterCountOf(common.in(answer.text)) >
                                              characterCountOf(word.in(answer.text));
        };
        labels.push_back(std::ranges::any_of(answer.wrong, coversMost) ? 1 : 0);
    }
    return labels;
}

} // namespace cebag::spans
