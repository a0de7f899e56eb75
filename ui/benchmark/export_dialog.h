#pragma once

#include "ui/figures/report_files.h"

#include <QDialog>

class QCheckBox;
class QComboBox;
class QSpinBox;

namespace cebag::ui {

/// How a report's figures should be made, and whether into a folder or a zip.
class ExportDialog : public QDialog {
    Q_OBJECT

public:
    ExportDialog(const QString& title, const QString& content, QWidget* parent);

    /// Without the user's own ids.
    ExportOptions options() const;
    bool wantsOwnIds() const;
    bool wantsZip() const;

private:
    QSpinBox* width_;
    QSpinBox* height_;
    QSpinBox* resolution_;
    std::vector<std::pair<FigureFormat, QCheckBox*>> formats_;
    QComboBox* container_;
    QCheckBox* ownIds_;
};

} // namespace cebag::ui
