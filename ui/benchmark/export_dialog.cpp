#include "ui/benchmark/export_dialog.h"

#include "ui/widgets/dialogs.h"
#include "ui/widgets/labels.h"

#include <QCheckBox>
#include <QComboBox>
#include <QFormLayout>
#include <QSpinBox>

namespace cebag::ui {

ExportDialog::ExportDialog(const QString& title, const QString& content, QWidget* parent)
    : QDialog(parent),
      width_(new QSpinBox),
      height_(new QSpinBox),
      resolution_(new QSpinBox),
      container_(new QComboBox),
      ownIds_(new QCheckBox(tr("Add my table's own ids, which may identify patients"))) {
    setWindowTitle(title);
    auto* form = new QFormLayout(this);
    form->addRow(plainLabel(content + ' ' + tr("No image is exported.")));
    const ExportOptions usual;
    const auto addNumber = [form](QSpinBox* box, const QString& name, const QString& unit,
                                  double least, double most, double value) {
        box->setAccessibleName(name);
        box->setRange(qRound(least), qRound(most));
        box->setValue(qRound(value));
        box->setSuffix(' ' + unit);
        form->addRow(name, box);
    };
    addNumber(width_, tr("Figure width"), tr("mm"), leastMillimetres, mostMillimetres,
              usual.millimetres.width());
    addNumber(height_, tr("Figure height"), tr("mm"), leastMillimetres, mostMillimetres,
              usual.millimetres.height());
    addNumber(resolution_, tr("PNG resolution"), tr("dpi"), leastDotsPerInch, mostDotsPerInch,
              usual.dotsPerInch);
    formats_ = {{FigureFormat::Svg, new QCheckBox("SVG")},
                {FigureFormat::Pdf, new QCheckBox("PDF")},
                {FigureFormat::Png, new QCheckBox("PNG")}};
    auto* row = new QHBoxLayout;
    for (const auto& [format, box] : formats_) {
        box->setChecked(true);
        row->addWidget(box);
    }
    form->addRow(tr("Formats"), row);
    container_->setAccessibleName(tr("Into"));
    container_->addItems({tr("One zip"), tr("A folder")});
    form->addRow(tr("Into"), container_);
    form->addRow(ownIds_);
    form->addRow(buttonsFor(this, QDialogButtonBox::Save | QDialogButtonBox::Cancel));
}

ExportOptions ExportDialog::options() const {
    ExportOptions chosen{QSizeF(width_->value(), height_->value()), resolution_->value(), {}};
    for (const auto& [format, box] : formats_) {
        if (box->isChecked()) {
            chosen.formats.push_back(format);
        }
    }
    return chosen;
}

bool ExportDialog::wantsOwnIds() const {
    return ownIds_->isChecked();
}

bool ExportDialog::wantsZip() const {
    return container_->currentIndex() == 0;
}

} // namespace cebag::ui
