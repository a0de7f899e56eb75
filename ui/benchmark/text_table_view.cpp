#include "ui/benchmark/text_table_view.h"

#include "core/runs/csv.h"
#include "ui/figures/convert.h"
#include "ui/widgets/controls.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QHeaderView>
#include <QKeyEvent>

namespace cebag::ui {

TextTableView::TextTableView(const QString& name) {
    setAccessibleName(name);
    styleRows(*this);
    horizontalHeader()->setMaximumSectionSize(40 * fontMetrics().height());
}

void TextTableView::setTable(const TextTable& table) {
    const auto alignmentOf = [&](int column) {
        return Qt::AlignVCenter |
               (std::cmp_less(column, table.textColumns) ? Qt::AlignLeft : Qt::AlignRight);
    };
    setColumnCount(static_cast<int>(table.headers.size()));
    setRowCount(static_cast<int>(table.rows.size()));
    QFont bold = font();
    bold.setBold(true);
    for (int column = 0; column < columnCount(); ++column) {
        auto* header = new QTableWidgetItem(qString(table.headers[column]));
        header->setTextAlignment(alignmentOf(column));
        setHorizontalHeaderItem(column, header);
        for (int row = 0; row < rowCount(); ++row) {
            const TextCell& cell = table.rows[row].at(column);
            if (item(row, column) == nullptr) {
                setItem(row, column, new QTableWidgetItem);
            }
            QTableWidgetItem* shown = item(row, column);
            shown->setText(qString(cell.text));
            shown->setToolTip(cell.note.empty() ? QString() : literally(qString(cell.note)));
            shown->setFont(cell.best ? bold : font());
            shown->setTextAlignment(alignmentOf(column));
        }
    }
    resizeColumnsToContents();
}

void TextTableView::keyPressEvent(QKeyEvent* event) {
    if (event != QKeySequence::Copy) {
        QTableWidget::keyPressEvent(event);
        return;
    }
    // With tabs, which a spreadsheet takes for cells.
    QStringList lines;
    for (int row = -1; row < rowCount(); ++row) {
        QStringList cells;
        for (int column = 0; column < columnCount(); ++column) {
            const QTableWidgetItem* cell =
                row < 0 ? horizontalHeaderItem(column) : item(row, column);
            const QString text = cell->text().simplified();
            cells.append(needsGuard(text.toStdString()) ? '\'' + text : text);
        }
        lines.append(cells.join('\t'));
    }
    QGuiApplication::clipboard()->setText(lines.join('\n'));
}

QString notesOf(const TextTable& table) {
    QStringList sentences{qString(table.caption)};
    std::ranges::transform(table.notes, std::back_inserter(sentences), qString);
    return sentences.join(' ').trimmed();
}

} // namespace cebag::ui
