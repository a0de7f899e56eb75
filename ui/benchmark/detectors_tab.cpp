#include "ui/benchmark/detectors_tab.h"

#include "ui/benchmark/confusion_panel.h"
#include "ui/benchmark/plot_view.h"
#include "ui/benchmark/text_table_view.h"
#include "ui/figures/convert.h"
#include "ui/figures/plot_chart.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QSplitter>

namespace cebag::ui {

namespace {

constexpr QSize keySize(30, 12);

QIcon keyOf(const std::string& detector, const QWidget& widget) {
    QPixmap line(keySize * widget.devicePixelRatio());
    line.setDevicePixelRatio(widget.devicePixelRatio());
    // On the table's own ground, so that it reads on a selected row too.
    line.fill(widget.palette().color(QPalette::Base));
    QPainter painter(&line);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(penOf(detector, widget.palette()));
    painter.drawLine(2, keySize.height() / 2, keySize.width() - 2, keySize.height() / 2);
    QIcon key(line);
    key.addPixmap(line, QIcon::Selected);
    return key;
}

} // namespace

DetectorsTab::DetectorsTab()
    : table_(new TextTableView(tr("Detectors"))), confusion_(new ConfusionPanel) {
    table_->setIconSize(keySize);
    confusion_->setFixedWidth(confusion_->minimumSizeHint().width());
    auto* plots = new QSplitter;
    plots->addWidget(makePane(panes_[0], PlotKind::Roc, tr("Left plot")));
    plots->addWidget(makePane(panes_[1], PlotKind::ThresholdSensitivity, tr("Right plot")));
    plots->setSizes({1000, 1000});
    auto* above = new QWidget;
    auto* row = new QHBoxLayout(above);
    row->setContentsMargins({});
    row->setSpacing(12);
    row->addWidget(plots, 1);
    row->addWidget(confusion_);
    auto* whole = new QSplitter(Qt::Vertical);
    whole->addWidget(above);
    whole->addWidget(table_);
    whole->setSizes({565, 435});
    for (QSplitter* splitter : {plots, whole}) {
        splitter->setChildrenCollapsible(false);
        splitter->setHandleWidth(8);
    }
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 6, 0, 0);
    layout->addWidget(whole);

    connect(table_, &QTableWidget::itemChanged, this, [this](const QTableWidgetItem* item) {
        const std::string& name = report_->detectors.at(item->row()).name;
        item->checkState() == Qt::Checked ? void(hidden_.erase(name)) : void(hidden_.insert(name));
        Q_EMIT ticked(hidden_);
        std::ranges::for_each(panes_, [this](Pane& pane) { plot(pane); });
    });
    connect(table_, &QTableWidget::currentCellChanged, this, [this] {
        confusion_->setDetector(report_, currentDetector());
        for (Pane& pane : panes_) {
            if (kindOf(pane) == PlotKind::Distribution) {
                plot(pane);
            }
        }
    });
    connect(confusion_, &ConfusionPanel::moved, this, &DetectorsTab::showMarks);
    connect(confusion_, &ConfusionPanel::inspectWanted, this, &DetectorsTab::inspectWanted);
}

QWidget* DetectorsTab::makePane(Pane& pane, PlotKind kind, const QString& name) {
    pane.kind = new QComboBox;
    pane.kind->setAccessibleName(tr("Kind of %1").arg(name.toLower()));
    for (const PlotKind choice : plotKinds()) {
        pane.kind->addItem(qString(titleOf(choice)), static_cast<int>(choice));
    }
    pane.kind->setCurrentIndex(pane.kind->findData(static_cast<int>(kind)));
    pane.view = new PlotView(name);
    connect(pane.kind, &QComboBox::currentIndexChanged, this, [this, &pane] { plot(pane); });
    connect(pane.view, &PlotView::clicked, this,
            [this, &pane](const PlotSeries& series, const PlotPoint& point) {
                const DetectorReport* detector = pane.plotted->find(series.detector);
                Q_EMIT inspectWanted(
                    {tr("A point of %1")
                         .arg(qString(detector != nullptr ? detector->title : series.title)),
                     pane.plotted, trialsAt(*pane.plotted, series, point)});
            });
    auto* widget = new QWidget;
    auto* layout = new QVBoxLayout(widget);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(pane.kind, 0, Qt::AlignHCenter);
    layout->addWidget(pane.view, 1);
    return widget;
}

PlotKind DetectorsTab::kindOf(const Pane& pane) const {
    return static_cast<PlotKind>(pane.kind->currentData().toInt());
}

std::string DetectorsTab::currentDetector() const {
    const int row = table_->currentRow();
    return report_ && row >= 0 ? report_->detectors.at(row).name : "";
}

void DetectorsTab::setReport(std::shared_ptr<const Report> report, std::set<std::string> leftOut) {
    hidden_ = std::move(leftOut);
    const std::string current = currentDetector();
    dropInBackground(std::exchange(report_, std::move(report)));
    const std::vector<DetectorReport>& detectors = report_->detectors;
    auto row = std::ranges::find(detectors, current, &DetectorReport::name);
    if (row == detectors.end() || !row->missing.empty()) {
        row = std::ranges::find(detectors, "", &DetectorReport::missing);
    }
    {
        const QSignalBlocker quiet(table_);
        table_->setTable(detectorTable(*report_));
        table_->setCurrentCell(
            row == detectors.end() ? 0 : static_cast<int>(row - detectors.begin()), 0);
    }
    showKey();
    confusion_->setDetector(report_, currentDetector());
    std::ranges::for_each(panes_, [this](Pane& pane) { plot(pane); });
}

void DetectorsTab::showKey() {
    const QSignalBlocker quiet(table_);
    for (int row = 0; row < table_->rowCount(); ++row) {
        const std::string& name = report_->detectors.at(row).name;
        table_->item(row, 0)->setIcon(keyOf(name, *this));
        table_->item(row, 0)->setCheckState(hidden_.contains(name) ? Qt::Unchecked : Qt::Checked);
    }
    table_->resizeColumnToContents(0);
}

void DetectorsTab::plot(Pane& pane) {
    if (!report_) {
        return;
    }
    std::vector<std::string> shown;
    for (const DetectorReport& detector : report_->detectors) {
        if (kindOf(pane) != PlotKind::Distribution && !hidden_.contains(detector.name)) {
            shown.push_back(detector.name);
        }
    }
    if (shown.empty()) {
        shown = {currentDetector()};
    }
    const auto work = [report = report_, kind = kindOf(pane), shown] {
        return plotOf(*report, kind, shown);
    };
    inBackground(
        this, work,
        [this, &pane, report = report_, request = pane.request.next()](const Result<Plot>& plot) {
            if (pane.request.is(request)) {
                dropInBackground(std::exchange(pane.plotted, report));
                pane.view->setPlot(plot.ok() ? plot.value() : Plot{.empty = plot.error().what()});
                showMarks();
            }
        });
}

void DetectorsTab::showMarks() {
    for (const Pane& pane : panes_) {
        const bool marked = kindOf(pane) == PlotKind::Roc && !hidden_.contains(currentDetector());
        pane.view->setMark(marked ? confusion_->rates() : std::nullopt);
    }
}

void DetectorsTab::changeEvent(QEvent* event) {
    if (event->type() == QEvent::PaletteChange) {
        showKey();
    }
    QWidget::changeEvent(event);
}

} // namespace cebag::ui
