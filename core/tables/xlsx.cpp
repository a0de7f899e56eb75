#include "core/tables/formats.h"
#include "core/tables/grid.h"
#include "core/tables/tally.h"
#include "core/tables/workbook.h"

#include <algorithm>

namespace cebag::tables {

namespace {

/// From 1 for "A7"; 0 if there is no address.
std::size_t columnNumber(QStringView address) {
    std::size_t number = 0;
    for (const QChar letter : address.left(4)) {
        if (letter >= u'A' && letter <= u'Z') {
            number = number * 26 + (letter.unicode() - u'A' + 1U);
        }
    }
    return number;
}

/// Empty cells are left out of the file, and a cell or row with no address follows the last.
Row readRow(const Workbook& workbook, QXmlStreamReader& xml, std::size_t previous, Tally& tally) {
    Row row{std::max<std::size_t>(xml.attributes().value(u"r").toUInt(), previous + 1)};
    for (std::size_t column = 0; xml.readNextStartElement();) {
        if (xml.name() != u"c") {
            xml.skipCurrentElement();
            continue;
        }
        const std::size_t stated = columnNumber(xml.attributes().value(u"r"));
        column = stated == 0 ? column + 1 : stated;
        if (std::string text = workbook.cell(xml); !text.empty()) {
            tally.checkColumns(column);
            const std::size_t width = std::max(row.cells.size(), column);
            tally.addCells(width - row.cells.size(), text.size());
            row.cells.resize(width);
            row.cells[column - 1] = std::move(text);
        }
    }
    return row;
}

} // namespace

std::vector<Table> readXlsx(const File& file, const TableOptions& options) {
    const Workbook workbook(file, options.stop);
    Tally tally(file, options.stop);
    std::vector<Table> tables;
    for (const Workbook::Sheet& sheet : workbook.sheets()) {
        std::vector<Row> rows;
        std::size_t number = 0;
        workbook.read(sheet.part, [&](QXmlStreamReader& xml) {
            if (xml.name() == u"row") {
                Row row = readRow(workbook, xml, number, tally);
                number = row.number;
                if (!isEmpty(row)) {
                    tally.addRows(1);
                    rows.push_back(std::move(row));
                }
            }
            return !options.glance || rows.size() < headerSearchRows;
        });
        tables.push_back(tableOfGrid(std::move(rows), options));
        tables.back().sheet = sheet.name;
    }
    return tables;
}

} // namespace cebag::tables
