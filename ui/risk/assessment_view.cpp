#include "ui/risk/assessment_view.h"

#include "core/report/risk_figures.h"
#include "core/report/wording.h"
#include "ui/benchmark/plot_view.h"
#include "ui/benchmark/text_table_view.h"
#include "ui/figures/convert.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/threshold_table.h"

#include <QGridLayout>
#include <QTabWidget>

namespace cebag::ui {

AssessmentView::AssessmentView()
    : figures_(plainLabel()),
      reliability_(new PlotView(tr("Reliability"))),
      coverage_(new PlotView(tr("Coverage"))),
      cells_(new ThresholdTable({tr("Answered"), tr("Abstained")},
                                {tr("Correct"), tr("Hallucinated")},
                                {tr("Correct, given"), tr("Correct, withheld"), tr("Wrong, given"),
                                 tr("Wrong, withheld")})),
      tabs_(new QTabWidget),
      caption_(plainLabel({}, QPalette::PlaceholderText)) {
    figures_->setAccessibleName(tr("Figures of the risk model"));
    tabs_->setAccessibleName(tr("Tables"));
    tabs_->setDocumentMode(true);
    // In the order of Tab.
    for (const QString& name : {tr("Calibrators"), tr("Signals"), tr("Transfer")}) {
        tabs_->addTab(
            tables_.at(static_cast<std::size_t>(tabs_->count())) = new TextTableView(name), name);
    }
    QFont bold = font();
    bold.setBold(true);
    auto* layout = new QGridLayout(this);
    layout->setContentsMargins({});
    layout->setHorizontalSpacing(16);
    layout->addWidget(figures_, 0, 0, 1, 3);
    for (int column = 0; const QString& title :
                         {tr("Do the risks mean what they say?"), tr("What abstaining buys")}) {
        auto* label = new QLabel(title);
        label->setFont(bold);
        layout->addWidget(label, 1, column);
        layout->setColumnStretch(column++, 1);
    }
    layout->addWidget(reliability_, 2, 0);
    layout->addWidget(coverage_, 2, 1);
    auto* side = new QWidget;
    side->setFixedWidth(fontMetrics().averageCharWidth() * 60);
    auto* column = new QVBoxLayout(side);
    column->setContentsMargins({});
    column->addWidget(cells_);
    column->addWidget(tabs_, 1);
    column->addWidget(caption_);
    layout->addWidget(side, 1, 2, 2, 1);
    layout->setRowStretch(2, 1);

    connect(tabs_, &QTabWidget::currentChanged, this, &AssessmentView::showTab);
    connect(cells_, &ThresholdTable::slid, this, [this] {
        threshold_ = cuts_.at(cells_->place()).threshold;
        showThreshold();
    });
    connect(cells_, &ThresholdTable::cellClicked, this, [this](std::size_t cell) {
        inspect(cells_->nameOf(cell), [&](double risk, bool wrong) {
            return cell == (wrong ? 2U : 0U) + (risk > threshold_ ? 1U : 0U);
        });
    });
    for (const PlotView* view : {reliability_, coverage_}) {
        connect(view, &PlotView::clicked, this, [this](const PlotSeries&, const PlotPoint& point) {
            const Interval range = point.scores.value_or(Interval());
            inspect(
                tr("Risk %1 to %2").arg(formatNumber(range.low, 2), formatNumber(range.high, 2)),
                [&](double risk, bool wrong) {
                    return risk >= range.low && risk <= range.high &&
                           point.hallucinated.value_or(wrong) == wrong;
                });
        });
    }
}

void AssessmentView::setAssessment(std::shared_ptr<const Assessment> assessment) {
    assessment_ = std::move(assessment);
    const Assessment& shown = *assessment_;
    threshold_ = shown.model->threshold;
    cuts_ = coverageCurve(shown.risks());
    const auto above = static_cast<std::size_t>(
        std::ranges::upper_bound(cuts_, threshold_, {}, &Answering::threshold) - cuts_.begin());
    cells_->setPlaces(cuts_.size(), std::max<std::size_t>(above, 1) - 1);
    reliability_->setPlot(reliabilityPlot(shown));
    coverage_->setPlot(coveragePlot(shown));

    const TextTable metrics = metricsTable(shown, threshold_);
    QStringList figures;
    // The rest depend on the threshold, and stand beside it.
    for (std::size_t column = 0; column < 4; ++column) {
        figures << qString(metrics.headers[column] + ' ' + metrics.rows.front()[column].text);
    }
    figures_->setText(notesOf(metrics) + '\n' + figures.join("  ·  "));
    captions_.clear();
    for (const TextTable& table :
         {calibratorTable(shown), signalTable(shown), transferTable(shown)}) {
        const auto tab = static_cast<int>(captions_.size());
        captions_ << notesOf(table);
        tables_.at(static_cast<std::size_t>(tab))->setTable(table);
        tabs_->setTabVisible(tab, !table.rows.empty());
    }
    tabs_->setCurrentIndex(shown.fitted ? Calibrators : Transfer);
    showTab();
    showThreshold();
}

void AssessmentView::showTab() {
    caption_->setText(captions_.value(tabs_->currentIndex()));
}

void AssessmentView::showThreshold() {
    const auto above = std::ranges::upper_bound(cuts_, threshold_, {}, &Answering::threshold);
    const Answering given = above == cuts_.begin() ? Answering() : *std::prev(above);
    const Answering all = cuts_.empty() ? Answering() : cuts_.back();
    const std::size_t right = given.cases - given.wrong;
    cells_->setCounts(
        tr("Abstain if the risk is above %1").arg(formatNumber(threshold_, 3)),
        {right, all.cases - all.wrong - right, given.wrong, all.wrong - given.wrong},
        tr("It answers %1 of the cases, and %2 of those are correct, against %3 of all.")
            .arg(ThresholdTable::percent(given.cases, all.cases),
                 ThresholdTable::percent(right, given.cases),
                 ThresholdTable::percent(all.cases - all.wrong, all.cases)));
    coverage_->setMark(given.cases == 0 ? std::nullopt
                                        : std::optional(QPointF(static_cast<double>(given.cases) /
                                                                    static_cast<double>(all.cases),
                                                                given.accuracy())));
    Q_EMIT thresholdMoved();
}

void AssessmentView::inspect(const QString& title,
                             const std::function<bool(double, bool)>& wanted) {
    std::multimap<double, std::size_t, std::greater<>> byRisk;
    for (const auto& [trial, reading, wrong, risks] : assessment_->cases) {
        if (wrong && !reading.signals.empty() && wanted(reading.risk, *wrong)) {
            byRisk.emplace(reading.risk, trial);
        }
    }
    std::vector<std::size_t> trials;
    std::ranges::transform(byRisk, std::back_inserter(trials),
                           [](const auto& each) { return each.second; });
    Q_EMIT inspectWanted(title, trials);
}

} // namespace cebag::ui
