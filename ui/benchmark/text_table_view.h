#pragma once

#include "core/report/text_table.h"

#include <QTableWidget>

namespace cebag::ui {

/// Shows a TextTable, with the best figures in bold. Ctrl+C copies it.
class TextTableView : public QTableWidget {
public:
    explicit TextTableView(const QString& name);

    /// The selection and the scrolling stay, so that a run can fill it while it is being read.
    void setTable(const TextTable& table);

protected:
    void keyPressEvent(QKeyEvent* event) override;
};

/// The caption and the notes, as one paragraph.
QString notesOf(const TextTable& table);

} // namespace cebag::ui
