#include "core/tables/formats.h"
#include "core/tables/grid.h"
#include "core/tables/tally.h"

#include <algorithm>
#include <format>
#include <limits>

namespace cebag::tables {

namespace {

/// RFC 4180, with any line ending. Arrow's parser does not do: it refuses rows of unequal length,
/// which a title makes, and does not count rows as a spreadsheet does.
class Parser {
public:
    Parser(std::string_view text, char delimiter) : rest_(text), delimiter_(delimiter) {}

    /// The next rows that are not empty. They end early at a quotation mark that is left open.
    std::vector<Row> rows(std::size_t most, Tally tally) {
        std::vector<Row> found;
        while (!rest_.empty() && !quoteLeftOpen_ && found.size() < most) {
            Row row{++number_};
            row.cells.reserve(found.empty() ? 0 : found.back().cells.size());
            do {
                row.cells.push_back(cell());
                tally.checkColumns(row.cells.size());
            } while (skip(delimiter_));
            skip('\r');
            skip('\n');
            if (!isEmpty(row)) {
                tally.addRows(1);
                tally.addCells(row.cells.size());
                found.push_back(std::move(row));
            }
        }
        return found;
    }

    bool quoteLeftOpen() const { return quoteLeftOpen_; }
    std::size_t rowNumber() const { return number_; }

private:
    bool skip(char character) {
        const bool found = rest_.starts_with(character);
        rest_.remove_prefix(found ? 1 : 0);
        return found;
    }

    std::string_view takeUpToCellEnd(std::size_t from) {
        const auto* end = std::find_if(rest_.begin() + from, rest_.end(), [&](char character) {
            return character == delimiter_ || character == '\r' || character == '\n';
        });
        const std::string_view taken(rest_.begin(), end);
        rest_.remove_prefix(taken.size());
        return taken;
    }

    std::string cell() {
        std::size_t at = rest_.find_first_not_of(' ');
        if (at == std::string_view::npos || rest_[at] != '"') {
            return std::string(takeUpToCellEnd(0));
        }
        std::string quoted;
        while (true) {
            const std::size_t quote = rest_.find('"', ++at);
            if (quote == std::string_view::npos) {
                quoteLeftOpen_ = true;
                rest_ = {};
                return {};
            }
            quoted += rest_.substr(at, quote - at);
            at = quote + 1;
            if (!rest_.substr(at).starts_with('"')) {
                break;
            }
            quoted += '"';
        }
        const std::string_view whole = takeUpToCellEnd(at);
        if (whole.find_first_not_of(' ', at) == std::string_view::npos) {
            return quoted;
        }
        // Typed text that merely starts with a quotation, unless it has swallowed other rows.
        quoteLeftOpen_ = quoteLeftOpen_ || quoted.find_first_of("\r\n") != std::string::npos;
        return std::string(whole);
    }

    std::string_view rest_;
    char delimiter_;
    std::size_t number_ = 0;
    bool quoteLeftOpen_ = false;
};

/// The one that gives the most known headers, and then the most rows as wide as the header.
char likeliestDelimiter(std::string_view text, const TableOptions& options, const Tally& tally) {
    const auto merit = [&](char delimiter) -> std::pair<std::size_t, std::ptrdiff_t> {
        const std::vector<Row> rows = Parser(text, delimiter).rows(headerSearchRows, tally);
        if (rows.empty()) {
            return {};
        }
        const HeaderRow header = findHeader(rows, options);
        const std::size_t width = rows[header.index].cells.size();
        return {header.knownHeaders, std::ranges::count_if(rows, [&](const Row& row) {
                    return width > 1 && row.cells.size() == width;
                })};
    };
    // On a tie the first wins, and text is likelier to hold commas than tabs.
    const std::string_view delimiters = text.find('\t') == std::string_view::npos ? ",;" : "\t,;";
    return std::ranges::max(delimiters, {}, merit);
}

/// A delimiter in a cell that is not quoted moves all the cells after it.
void markOverfullRows(std::vector<Row>& rows, char delimiter, const TableOptions& options) {
    const std::size_t width = rows[findHeader(rows, options).index].cells.size();
    for (Row& row : rows) {
        while (row.cells.size() > width && row.cells.back().empty()) {
            row.cells.pop_back();
        }
        if (row.cells.size() > width) {
            row.fault = std::format(
                "It has {} cells, and the header {}. Put quotation marks around text with a {}.",
                row.cells.size(), width,
                delimiter == '\t' ? "tab" : std::format("'{}'", delimiter));
            row.cells.resize(width);
        }
    }
}

} // namespace

Table readCsv(const File& file, const TableOptions& options) {
    const std::string whole = readText(file, options.glance);
    const Tally tally(file, options.stop);
    // Excel obeys a first line such as "sep=;", and neither shows nor counts it.
    std::string_view text = whole;
    const bool declared = text.starts_with("sep=") && text.find_first_of("\r\n") == 5;
    const char delimiter = declared ? text[4] : likeliestDelimiter(text, options, tally);
    if (declared) {
        text.remove_prefix(text.substr(5).starts_with("\r\n") ? 7 : 6);
    }

    Parser parser(text, delimiter);
    std::vector<Row> rows = parser.rows(
        options.glance ? headerSearchRows : std::numeric_limits<std::size_t>::max(), tally);
    if (parser.quoteLeftOpen() && !options.glance) {
        throw Error(std::format("Row {} of {} opens a quotation mark that is not closed.",
                                parser.rowNumber(), file.path().string()),
                    "Close it, or save the table from a spreadsheet.");
    }
    if (!rows.empty()) {
        markOverfullRows(rows, delimiter, options);
    }
    return tableOfGrid(std::move(rows), options);
}

} // namespace cebag::tables
