#include "ui/benchmark/confusion_panel.h"

#include "ui/figures/convert.h"
#include "ui/widgets/labels.h"

#include <QGridLayout>
#include <QPushButton>
#include <QSlider>

namespace cebag::ui {

namespace {

/// In the order of the cells, row by row.
QStringList cellNames() {
    return {ConfusionPanel::tr("Caught"), ConfusionPanel::tr("Missed"),
            ConfusionPanel::tr("False alarms"), ConfusionPanel::tr("Passed")};
}

QString percent(std::size_t part, std::size_t whole) {
    return whole == 0
               ? QString("–")
               : formatNumber(100.0 * static_cast<double>(part) / static_cast<double>(whole), 0) +
                     '%';
}

} // namespace

ConfusionPanel::ConfusionPanel()
    : title_(new ElidedLabel(Qt::ElideMiddle)),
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
    layout->addWidget(new QLabel(tr("Flagged")), 2, 1, Qt::AlignHCenter);
    layout->addWidget(new QLabel(tr("Not flagged")), 2, 2, Qt::AlignHCenter);
    layout->addWidget(new QLabel(tr("Hallucinated")), 3, 0);
    layout->addWidget(new QLabel(tr("Correct")), 4, 0);
    for (int cell = 0; cell < 4; ++cell) {
        QPushButton* button = cells_.at(cell) = new QPushButton;
        button->setAccessibleName(cellNames()[cell]);
        button->setToolTip(tr("Inspect these cases"));
        button->setFixedWidth(fontMetrics().horizontalAdvance(cellNames()[2]) + 16);
        layout->addWidget(button, 3 + cell / 2, 1 + cell % 2);
        layout->setColumnStretch(1 + cell % 2, 1);
        connect(button, &QPushButton::clicked, this, [this, cell] { inspect(cell); });
    }
    layout->addWidget(rates_, 5, 0, 1, 3);
    layout->setRowStretch(6, 1);
    connect(slider_, &QSlider::valueChanged, this, [this](int cut) {
        chosen_[detector_->name] = cuts_.at(cut).threshold;
        showCounts();
    });
    showCounts();
}

void ConfusionPanel::setDetector(std::shared_ptr<const Report> report, const std::string& name) {
    report_ = std::move(report);
    detector_ = report_ ? report_->find(name) : nullptr;
    cuts_ = detector_ != nullptr ? detector_->ranking.flagged() : std::vector<Flagged>();
    std::ranges::reverse(cuts_);
    // At first it flags as many as are hallucinated, which is not fitted to which ones they are.
    const auto cut = std::ranges::find_if(cuts_, [&](const Flagged& one) {
        return chosen_.contains(name)
                   ? one.threshold >= chosen_.at(name)
                   : one.hallucinated + one.right <= report_->counts.hallucinated;
    });
    const QSignalBlocker quiet(slider_);
    slider_->setRange(0, std::max(0, static_cast<int>(cuts_.size()) - 1));
    slider_->setPageStep(slider_->maximum() / 10 + 1);
    slider_->setValue(static_cast<int>(cut - cuts_.begin()));
    showCounts();
}

std::optional<QPointF> ConfusionPanel::rates() const {
    if (cuts_.empty() || cuts_.front().right == 0 || cuts_.front().hallucinated == 0) {
        return std::nullopt;
    }
    const Flagged& cut = cuts_.at(slider_->value());
    return QPointF(static_cast<double>(cut.right) / static_cast<double>(cuts_.front().right),
                   static_cast<double>(cut.hallucinated) /
                       static_cast<double>(cuts_.front().hallucinated));
}

void ConfusionPanel::showCounts() {
    const Flagged all = cuts_.empty() ? Flagged() : cuts_.front();
    const Flagged cut = cuts_.empty() ? Flagged() : cuts_.at(slider_->value());
    const std::array counts{cut.hallucinated, all.hallucinated - cut.hallucinated, cut.right,
                            all.right - cut.right};
    for (int cell = 0; cell < 4; ++cell) {
        cells_.at(cell)->setText(QString("%1\n%2").arg(counts.at(cell)).arg(cellNames()[cell]));
        cells_.at(cell)->setEnabled(counts.at(cell) > 0);
    }
    slider_->setEnabled(cuts_.size() > 1);
    title_->setText(
        cuts_.empty()
            ? tr("No scored, labelled case yet")
            : tr("Flag if %1 ≥ %2").arg(qString(detector_->title), formatNumber(cut.threshold, 3)));
    rates_->setText(tr("Sensitivity %1, specificity %2. Of the answers not flagged, %3 are "
                       "hallucinated.")
                        .arg(percent(counts[0], all.hallucinated), percent(counts[3], all.right),
                             percent(counts[1], counts[1] + counts[3])));
    rates_->setVisible(!cuts_.empty());
    Q_EMIT moved();
}

void ConfusionPanel::inspect(std::size_t cell) {
    const Confusion all = confusionOf(*report_, *detector_, cuts_.at(slider_->value()).threshold);
    const std::array cells{&all.caught, &all.missed, &all.falseAlarms, &all.passed};
    Q_EMIT inspectWanted(
        {tr("%1 by %2").arg(cellNames()[static_cast<int>(cell)], qString(detector_->title)),
         report_, *cells.at(cell)});
}

} // namespace cebag::ui
