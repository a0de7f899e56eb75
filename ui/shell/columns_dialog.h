#pragma once

#include "core/extension/dataset_reader.h"

#include <QDialog>

class QComboBox;

namespace cebag::ui {

/// Asks which of a table's columns is which, above its first rows.
class ColumnsDialog : public QDialog {
    Q_OBJECT

public:
    ColumnsDialog(const UnclearColumns& unclear, QWidget* parent);

    /// For DatasetOptions::columns.
    std::map<std::string, std::string> columns() const;

private:
    std::map<std::string, QComboBox*> choices_;
};

} // namespace cebag::ui
