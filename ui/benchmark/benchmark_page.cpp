#include "ui/benchmark/benchmark_page.h"

#include "core/report/published.h"
#include "core/report/wording.h"
#include "ui/benchmark/compare_tab.h"
#include "ui/benchmark/detectors_tab.h"
#include "ui/benchmark/run_shelf.h"
#include "ui/benchmark/text_table_view.h"
#include "ui/figures/convert.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/labels.h"

#include <QAbstractButton>
#include <QBoxLayout>
#include <QComboBox>
#include <QListView>
#include <QSplitter>
#include <QStackedWidget>
#include <QTabWidget>

namespace cebag::ui {

namespace {

QWidget* stacked(std::initializer_list<QWidget*> widgets) {
    auto* whole = new QWidget;
    auto* layout = new QVBoxLayout(whole);
    layout->setContentsMargins(0, 6, 0, 0);
    for (QWidget* widget : widgets) {
        layout->addWidget(widget, 0,
                          qobject_cast<QComboBox*>(widget) ? Qt::AlignLeft : Qt::Alignment());
    }
    return whole;
}

} // namespace

BenchmarkPage::BenchmarkPage(RunShelf& shelf)
    : shelf_(&shelf),
      list_(new QListView),
      stack_(new QStackedWidget),
      hint_(plainLabel({}, QPalette::PlaceholderText)),
      title_(new ElidedLabel),
      counts_(plainLabel()),
      notes_(plainLabel({}, QPalette::PlaceholderText)),
      tabs_(new QTabWidget),
      detectors_(new DetectorsTab),
      strata_(new TextTableView(tr("Breakdown"))),
      metric_(new QComboBox),
      settings_(new TextTableView(tr("Table of settings"))),
      compare_(new CompareTab),
      paper_(new TextTableView(tr("Beside the paper"))),
      newRunButtons_(new QVBoxLayout),
      thisRunButtons_(new QHBoxLayout) {
    hint_->setAlignment(Qt::AlignCenter);
    hint_->setAccessibleName(tr("What to do"));
    stack_->addWidget(hint_);
    stack_->addWidget(makeFigures());
    auto* splitter = new QSplitter;
    splitter->setChildrenCollapsible(false);
    splitter->setHandleWidth(10);
    splitter->addWidget(makeList());
    splitter->addWidget(stack_);
    splitter->setSizes({190, 1150});
    splitter->setStretchFactor(1, 1);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(8, 6, 8, 2);
    layout->addWidget(splitter);

    const auto redraw = [this] {
        shown_.clear();
        showRuns();
    };
    connect(list_->selectionModel(), &QItemSelectionModel::selectionChanged, this, [=, this] {
        redraw();
        Q_EMIT selectionChanged();
    });
    connect(tabs_, &QTabWidget::currentChanged, this, redraw);
    connect(metric_, &QComboBox::currentIndexChanged, this, redraw);
    connect(shelf_, &RunShelf::changed, this, [this](const RunPointer& run) {
        current() || shelf_->rowOf(run) < 0 ? showRuns() : select({run});
    });
    connect(shelf_, &RunShelf::opened, this, &BenchmarkPage::select);
    connect(detectors_, &DetectorsTab::inspectWanted, this, &BenchmarkPage::inspectWanted);
    connect(detectors_, &DetectorsTab::ticked, this, [this](const std::set<std::string>& leftOut) {
        current()->leftOut = leftOut;
        shelf_->refresh(current());
    });
    connect(compare_, &CompareTab::inspectWanted, this, &BenchmarkPage::inspectWanted);
    connect(strata_, &QTableView::activated, this, [this](const QModelIndex& index) {
        const std::shared_ptr<const Report> report = current()->report;
        const Stratum& stratum = report->strata.at(index.row());
        Q_EMIT inspectWanted({qString(stratum.name), report, stratum.trials});
    });
    showRuns();
}

QWidget* BenchmarkPage::makeList() {
    list_->setAccessibleName(tr("Runs"));
    list_->setModel(shelf_);
    list_->setSelectionMode(QAbstractItemView::ExtendedSelection);
    list_->setAlternatingRowColors(true);
    list_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    list_->setSpacing(2);
    auto* side = new QWidget;
    auto* layout = new QVBoxLayout(side);
    layout->setContentsMargins({});
    layout->addLayout(newRunButtons_);
    layout->addWidget(list_, 1);
    layout->addWidget(
        plainLabel(tr("With Ctrl, select several for the table of settings, or two to compare."),
                   QPalette::PlaceholderText));
    return side;
}

QWidget* BenchmarkPage::makeFigures() {
    QFont bold = font();
    bold.setBold(true);
    title_->setFont(bold);
    title_->setAccessibleName(tr("Run"));
    counts_->setAccessibleName(tr("Counts"));
    notes_->setAccessibleName(tr("Notes"));
    metric_->setAccessibleName(tr("Metric"));
    metric_->addItems({tr("AUC"), tr("AUG")});
    tabs_->setAccessibleName(tr("Figures"));
    tabs_->setDocumentMode(true);
    // In the order of Tab.
    tabs_->addTab(detectors_, tr("Detectors"));
    tabs_->addTab(stacked({strata_, plainLabel(tr("Double-click a row to inspect its cases."))}),
                  tr("Breakdown"));
    tabs_->addTab(stacked({metric_, settings_}), tr("Table of settings"));
    tabs_->addTab(compare_, tr("Compare"));
    tabs_->addTab(stacked({paper_}), tr("Beside the paper"));

    auto* top = new QHBoxLayout;
    top->addWidget(title_, 1);
    top->addLayout(thisRunButtons_);
    auto* figures = new QWidget;
    auto* layout = new QVBoxLayout(figures);
    layout->setContentsMargins({});
    layout->setSpacing(3);
    layout->addLayout(top);
    layout->addWidget(counts_);
    layout->addWidget(tabs_, 1);
    layout->addWidget(notes_);
    return figures;
}

void BenchmarkPage::addCommands(const QList<QAction*>& forNewRuns,
                                const QList<QAction*>& forThisRun) {
    for (QAction* action : forNewRuns) {
        newRunButtons_->addWidget(buttonFor(action));
    }
    for (QAction* action : forThisRun) {
        thisRunButtons_->addWidget(buttonFor(action));
    }
}

RunPointer BenchmarkPage::current() const {
    const QModelIndexList rows = list_->selectionModel()->selectedRows();
    if (rows.isEmpty()) {
        return nullptr;
    }
    return shelf_->at(
        (rows.contains(list_->currentIndex()) ? list_->currentIndex() : rows.front()).row());
}

QList<RunPointer> BenchmarkPage::selected() const {
    QList<RunPointer> runs;
    for (int row = 0; row < shelf_->rowCount(); ++row) {
        if (list_->selectionModel()->isRowSelected(row) && shelf_->at(row)->report) {
            runs.append(shelf_->at(row));
        }
    }
    return runs;
}

void BenchmarkPage::select(const QList<RunPointer>& runs) {
    QItemSelection rows;
    for (const RunPointer& run : runs) {
        if (const QModelIndex index = shelf_->index(shelf_->rowOf(run)); index.isValid()) {
            rows.select(index, index);
        }
    }
    if (!rows.isEmpty()) {
        list_->selectionModel()->setCurrentIndex(rows.front().topLeft(),
                                                 QItemSelectionModel::NoUpdate);
        list_->selectionModel()->select(rows, QItemSelectionModel::ClearAndSelect);
    }
    if (rows.size() > 1) {
        tabs_->setCurrentIndex(tabs_->isTabVisible(Paper) ? Paper : Settings);
    }
}

void BenchmarkPage::showEvent(QShowEvent* event) {
    shelf_->openLatest();
    showRuns();
    QWidget::showEvent(event);
}

void BenchmarkPage::showRuns() {
    const RunPointer run = current();
    const bool ready = run && run->report;
    stack_->setCurrentIndex(ready ? 1 : 0);
    hint_->setText(
        run ? run->title + '\n' + run->activity
            : tr("A benchmark puts a dataset's questions to a model, labels its answers, "
                 "and shows how well each detector finds the wrong ones.\n\nOpen a "
                 "dataset, then press New benchmark. Or open a run, or results from "
                 "elsewhere."));
    if (!ready || !isVisible()) {
        return;
    }
    const Report& report = *run->report;
    RunShelf::Reports all;
    std::ranges::transform(selected(), std::back_inserter(all), &OpenRun::report);
    const bool several = tabs_->currentIndex() >= Settings && all.size() > 1;
    title_->setText(several ? tr("%1 runs").arg(all.size())
                            : qString(fullTitleOf(report.run->header)));
    counts_->setVisible(!several);
    counts_->setText(tr("%1 Labels: %2. %3")
                         .arg(qString(describe(report.counts, report.run->header.groupedBy)),
                              qString(report.labeller), qString(describe(report.agreement))));
    tabs_->setTabEnabled(Compare, all.size() == 2);
    tabs_->setTabVisible(Paper, !publishedMeans(all).empty());
    const auto reports = tabs_->currentIndex() < Settings ? std::vector{run->report} : all;
    if (!std::ranges::equal(shown_, reports, {}, &std::weak_ptr<const Report>::lock)) {
        shown_.assign(reports.begin(), reports.end());
        showTab(reports);
    }
}

void BenchmarkPage::showTab(const std::vector<std::shared_ptr<const Report>>& reports) {
    TextTable table;
    if (tabs_->currentIndex() == Detectors) {
        detectors_->setReport(reports.front(), current()->leftOut);
        table.notes = detectorTable(*reports.front()).notes;
    } else if (tabs_->currentIndex() == Breakdown) {
        strata_->setTable(table = stratumTable(*reports.front()));
    } else if (tabs_->currentIndex() == Settings) {
        settings_->setTable(table = settingsTable(
                                reports, metric_->currentIndex() == 0 ? Metric::Auc : Metric::Aug));
    } else if (tabs_->currentIndex() == Paper) {
        paper_->setTable(table = publishedTable(publishedMeans(reports)));
    } else if (reports.size() == 2) {
        compare_->setReports(reports[0], reports[1]);
    }
    notes_->setText(notesOf(table));
    notes_->setVisible(!notes_->text().isEmpty());
}

} // namespace cebag::ui
