#include "core/json/json_file.h"
#include "core/tables/formats.h"
#include "core/tables/grid.h"
#include "core/tables/tally.h"
#include "core/text/unicode.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <format>
#include <unordered_map>

namespace cebag::tables {

namespace {

using nlohmann::json;

constexpr const char* expectedShape =
    R"(Write a list with one object for each row: [{"column": "value"}, ...].)";

/// Python writes these, although JSON has none. 0 if the text starts with something else.
std::size_t lengthOfNonFinite(std::string_view text) {
    for (const std::string_view word : {"NaN", "Infinity", "-Infinity"}) {
        if (text.starts_with(word)) {
            return word.size();
        }
    }
    return 0;
}

/// The text with null for numbers that are not finite. It applies the limits before the parser,
/// which has none, spends memory.
std::string checked(std::string_view text, Tally& tally) {
    std::string valid;
    std::size_t copied = 0;
    std::size_t depth = 0;
    bool inString = false;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char character = text[at];
        if (character == '"') {
            inString = !inString;
        } else if (inString) {
            at += character == '\\' ? 1 : 0;
        } else if (character == '[' || character == '{') {
            tally.checkNesting(++depth);
        } else if ((character == ']' || character == '}') && depth > 0) {
            --depth;
        } else if (character == ',') {
            tally.addCells(1);
        } else if (const std::size_t length = lengthOfNonFinite(text.substr(at)); length > 0) {
            valid.append(text.substr(copied, at - copied)).append("null");
            copied = at + length;
            at = copied - 1;
        }
    }
    valid.append(text.substr(copied));
    return valid;
}

/// Anything deeper than a list of plain values stays JSON.
std::string cellOf(const json& value) {
    if (value.is_string()) {
        return value.get<std::string>();
    }
    if (value.is_number_float()) {
        return numberText(value.get<double>());
    }
    if (value.is_array() && std::ranges::all_of(value, &json::is_primitive)) {
        std::string cell;
        for (std::size_t index = 0; index < value.size(); ++index) {
            cell.append(index == 0 ? "" : itemSeparator).append(cellOf(value[index]));
        }
        return cell;
    }
    return value.is_null() ? "" : value.dump();
}

/// Makes a column of every key that any record has.
class Records {
public:
    Records(Tally tally, bool listsAsJson) : tally_(std::move(tally)), listsAsJson_(listsAsJson) {}

    void add(std::size_t number, const json& record) {
        Row row{number};
        if (record.is_object()) {
            row.cells.reserve(record.size());
            for (const auto& [key, value] : record.get_ref<const json::object_t&>()) {
                const std::size_t column = columnOf(key);
                row.cells.resize(std::max(row.cells.size(), column + 1));
                row.cells[column] = listsAsJson_ && value.is_array() ? value.dump() : cellOf(value);
            }
        } else {
            row.fault = record.is_discarded() ? "It is not valid JSON." : "It is not an object.";
        }
        tally_.addRows(1);
        tally_.addCells(row.cells.size());
        if (!isEmpty(row) || !row.fault.empty()) {
            table_.rows.push_back(std::move(row));
        }
    }

    Table finish(const File& file) && {
        if (table_.headers.empty() && !table_.rows.empty()) {
            throw Error(std::format("No row of {} is a JSON object.", file.path().string()),
                        "Write each row as one object; in JSON Lines, on one line.");
        }
        return std::move(table_);
    }

private:
    std::size_t columnOf(const std::string& key) {
        const auto [entry, isNew] = columns_.try_emplace(key, columns_.size());
        if (isNew) {
            tally_.checkColumns(columns_.size());
            const std::string header = trimmed(key);
            table_.headers.push_back(header.empty() ? std::format("column {}", columns_.size())
                                                    : header);
        }
        return entry->second;
    }

    Tally tally_;
    bool listsAsJson_;
    std::unordered_map<std::string, std::size_t> columns_;
    Table table_;
};

/// The key of its one list of objects, as in {"info": ..., "data": [...]}.
std::string keyOfList(const json& document, const File& file) {
    std::vector<std::string> keys;
    for (const auto& [key, value] : document.items()) {
        if (value.is_array() && !value.empty() && value.front().is_object()) {
            keys.push_back(key);
        }
    }
    if (keys.size() != 1) {
        throw Error(keys.empty() ? std::format("{} holds no list of rows.", file.path().string())
                                 : std::format("{} holds several lists, such as '{}' and '{}'.",
                                               file.path().string(), keys[0], keys[1]),
                    expectedShape);
    }
    return keys.front();
}

Table tableOfLines(std::string_view text, const File& file, const TableOptions& options) {
    Tally tally(file, options.stop);
    Records records(tally, options.listsAsJson);
    for (std::size_t number = 1; !text.empty(); ++number) {
        const std::string_view line = text.substr(0, text.find('\n'));
        text.remove_prefix(std::min(text.size(), line.size() + 1));
        if (line.find_first_not_of(" \t\r") != std::string_view::npos) {
            records.add(number, json::parse(checked(line, tally), nullptr, false));
        }
    }
    return std::move(records).finish(file);
}

Table tableOfDocument(std::string_view text, const File& file, const TableOptions& options) {
    Tally tally(file, options.stop);
    Records records(tally, options.listsAsJson);
    const json document =
        parseJson(checked(text, tally), file.path(), "Mend it, or export it again.");
    const json& list = document.is_array() ? document : document.at(keyOfList(document, file));
    for (std::size_t number = 0; const json& record : list) {
        records.add(++number, record);
    }
    return std::move(records).finish(file);
}

bool startsWithLines(std::string_view text) {
    const std::size_t end = text.find('\n');
    return text.starts_with('{') && end != std::string_view::npos &&
           text.find('{', end) != std::string_view::npos && json::accept(text.substr(0, end));
}

} // namespace

// Programs write each of the two formats under the other's extension.

Table readJsonLines(const File& file, const TableOptions& options) {
    const std::string text = readText(file, options.glance);
    return text.starts_with('[') ? readJson(file, options) : tableOfLines(text, file, options);
}

Table readJson(const File& file, const TableOptions& options) {
    const std::string text = readText(file, false);
    return startsWithLines(text) ? tableOfLines(text, file, options)
                                 : tableOfDocument(text, file, options);
}

} // namespace cebag::tables
