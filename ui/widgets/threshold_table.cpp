#include "ui/widgets/threshold_table.h"

#include "ui/figures/convert.h"
#include "ui/widgets/labels.h"

#include <QGridLayout>
#include <QPushButton>
#include <QSlider>

namespace cebag::ui {

ThresholdTable::ThresholdTable(const QStringList& columns, const QStringList& rows,
                               QStringList cells)
    : names_(std::move(cells)),
      title_(new ElidedLabel(Qt::ElideMiddle)),
      slider_(new QSlider(Qt::Horizontal)),
      rates_(plainLabel()) {
    QFont bold = font();
    bold.setBold(true);
    title_->setFont(bold);
    title_->setAccessibleName(tr("Threshold"));
    slider_->setAccessibleName(tr("Move the threshold"));
    rates_->setAccessibleName(tr("Rates"));

    auto* layout = new QGridLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(4);
    layout->addWidget(title_, 0, 0, 1, 3);
    layout->addWidget(slider_, 1, 0, 1, 3);
    for (int side = 0; side < 2; ++side) {
        layout->addWidget(new QLabel(columns.at(side)), 2, 1 + side, Qt::AlignHCenter);
        layout->addWidget(new QLabel(rows.at(side)), 3 + side, 0);
        layout->setColumnStretch(1 + side, 1);
    }
    int widest = 0;
    for (const QString& name : names_) {
        widest = std::max(widest, fontMetrics().horizontalAdvance(name));
    }
    for (int cell = 0; cell < 4; ++cell) {
        QPushButton* button = cells_.at(cell) = new QPushButton;
        button->setAccessibleName(names_.at(cell));
        button->setToolTip(tr("Inspect these cases"));
        button->setFixedWidth(widest + 16);
        layout->addWidget(button, 3 + cell / 2, 1 + cell % 2, Qt::AlignHCenter);
        connect(button, &QPushButton::clicked, this, [this, cell] { Q_EMIT cellClicked(cell); });
    }
    layout->addWidget(rates_, 5, 0, 1, 3);
    layout->setRowStretch(6, 1);
    connect(slider_, &QSlider::valueChanged, this, &ThresholdTable::slid);
}

void ThresholdTable::setPlaces(std::size_t count, std::size_t current) {
    const QSignalBlocker quiet(slider_);
    slider_->setRange(0, std::max(0, static_cast<int>(count) - 1));
    slider_->setPageStep(slider_->maximum() / 10 + 1);
    slider_->setValue(static_cast<int>(current));
    slider_->setEnabled(count > 1);
}

std::size_t ThresholdTable::place() const {
    return static_cast<std::size_t>(slider_->value());
}

void ThresholdTable::setCounts(const QString& title, const std::array<std::size_t, 4>& counts,
                               const QString& rates) {
    title_->setText(title);
    for (std::size_t cell = 0; cell < counts.size(); ++cell) {
        cells_.at(cell)->setText(QString("%1\n%2").arg(counts.at(cell)).arg(nameOf(cell)));
        cells_.at(cell)->setEnabled(counts.at(cell) > 0);
    }
    rates_->setText(rates);
    rates_->setVisible(!rates.isEmpty());
}

QString ThresholdTable::percent(std::size_t part, std::size_t whole) {
    return whole == 0
               ? QString("–")
               : formatNumber(100.0 * static_cast<double>(part) / static_cast<double>(whole), 0) +
                     '%';
}

} // namespace cebag::ui
