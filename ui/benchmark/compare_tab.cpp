#include "ui/benchmark/compare_tab.h"

#include "core/report/comparison.h"
#include "ui/benchmark/text_table_view.h"
#include "ui/figures/convert.h"
#include "ui/session/verdict.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/labels.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QHeaderView>
#include <QSplitter>

namespace cebag::ui {

/// The cases of a comparison.
class PairTable : public QAbstractTableModel {
public:
    enum Column {
        Id,
        Question,
        Reference,
        First,
        FirstLabel,
        FirstScore,
        Second,
        SecondLabel,
        SecondScore,
        ColumnCount
    };
    enum Filter { All, AnswersDiffer, OnlyFirstRight, OnlySecondRight };
    using QAbstractTableModel::QAbstractTableModel;

    void set(std::array<std::shared_ptr<const Report>, 2> reports,
             std::vector<Comparison::Pair> pairs, int filter) {
        beginResetModel();
        reports_ = std::move(reports);
        all_ = std::move(pairs);
        shown_ = all_;
        std::erase_if(shown_, [&](const Comparison::Pair& pair) { return !passes(pair, filter); });
        endResetModel();
    }
    void setFilter(int filter) { set(reports_, all_, filter); }

    /// Those on show, in the run of that column, from that row on and then round.
    Selection selectionAt(const QModelIndex& index) const {
        const bool second = index.column() >= Second;
        Selection selection{CompareTab::tr("Compared"), reports_.at(second ? 1 : 0)};
        for (const Comparison::Pair& pair : shown_) {
            selection.trials.push_back(second ? pair.second : pair.first);
        }
        std::ranges::rotate(selection.trials, selection.trials.begin() + index.row());
        return selection;
    }

    int rowCount(const QModelIndex& parent) const override {
        return parent.isValid() ? 0 : static_cast<int>(shown_.size());
    }
    int columnCount(const QModelIndex& parent) const override {
        return parent.isValid() ? 0 : ColumnCount;
    }

    QVariant data(const QModelIndex& index, int role) const override {
        if (role == Qt::DisplayRole) {
            return textAt(index);
        }
        return role == Qt::ToolTipRole ? literally(textAt(index)) : QVariant();
    }

    QVariant headerData(int section, Qt::Orientation orientation, int role) const override {
        if (orientation != Qt::Horizontal || role != Qt::DisplayRole) {
            return {};
        }
        return QStringList{CompareTab::tr("Case"),          CompareTab::tr("Question"),
                           CompareTab::tr("Reference"),     CompareTab::tr("First answer"),
                           CompareTab::tr("Label"),         CompareTab::tr("CEBaG"),
                           CompareTab::tr("Second answer"), CompareTab::tr("Label"),
                           CompareTab::tr("CEBaG")}
            .value(section);
    }

private:
    static std::string answerOf(const Report& report, std::size_t at) {
        const Trial& trial = report.run->trials[at];
        return trial.seen ? trial.seen->evidence.answer : "";
    }
    static std::optional<bool> isWrong(const Report& report, std::size_t at) {
        return report.labels[at].value_or(Label()).hallucinated;
    }

    bool passes(const Comparison::Pair& pair, int filter) const {
        if (filter == All || filter == AnswersDiffer) {
            return filter == All ||
                   answerOf(*reports_[0], pair.first) != answerOf(*reports_[1], pair.second);
        }
        return isWrong(*reports_[0], pair.first) == (filter == OnlySecondRight) &&
               isWrong(*reports_[1], pair.second) == (filter == OnlyFirstRight);
    }

    QString textAt(const QModelIndex& index) const {
        const bool second = index.column() >= Second;
        const Report& report = *reports_.at(second ? 1 : 0);
        const std::size_t at = second ? shown_[index.row()].second : shown_[index.row()].first;
        const Trial& trial = report.run->trials[at];
        switch (second ? index.column() - Second + First : index.column()) {
        case Id:
            return qString(trial.id);
        case Question:
            return qString(trial.question);
        case Reference:
            return qString(trial.reference.value_or(""));
        case First:
            return qString(answerOf(report, at));
        case FirstLabel:
            return verdictOf(isWrong(report, at));
        default:
            const DetectorReport* cebag = report.find("cebag");
            const std::optional<double> score = cebag != nullptr ? cebag->scores[at] : std::nullopt;
            return score ? formatNumber(*score, 2) : QString();
        }
    }

    std::array<std::shared_ptr<const Report>, 2> reports_;
    std::vector<Comparison::Pair> all_;
    std::vector<Comparison::Pair> shown_;
};

CompareTab::CompareTab()
    : summary_(plainLabel()),
      table_(new TextTableView(tr("Differences"))),
      filter_(new QComboBox),
      cases_(new QTableView),
      pairs_(new PairTable(this)) {
    summary_->setAccessibleName(tr("Comparison"));
    filter_->setAccessibleName(tr("Which cases"));
    // In the order of PairTable::Filter.
    filter_->addItems({tr("All shared cases"), tr("The answers differ"),
                       tr("Only the first is correct"), tr("Only the second is correct")});
    cases_->setAccessibleName(tr("Shared cases"));
    cases_->setModel(pairs_);
    styleRows(*cases_);
    for (int column = 0; column < PairTable::ColumnCount; ++column) {
        cases_->setColumnWidth(column, fontMetrics().horizontalAdvance(
                                           column % 3 == 1 ? "no label    " : "CEBaG    "));
    }
    for (const int column : {PairTable::Question, PairTable::First, PairTable::Second}) {
        cases_->horizontalHeader()->setSectionResizeMode(column, QHeaderView::Stretch);
    }

    cases_->setColumnWidth(PairTable::Reference, 8 * fontMetrics().height());

    auto* below = new QWidget;
    auto* tools = new QHBoxLayout;
    tools->addWidget(filter_);
    tools->addWidget(
        plainLabel(tr("Double-click an answer to inspect it."), QPalette::PlaceholderText), 1);
    auto* column = new QVBoxLayout(below);
    column->setContentsMargins({});
    column->addLayout(tools);
    column->addWidget(cases_);
    auto* splitter = new QSplitter(Qt::Vertical);
    splitter->setChildrenCollapsible(false);
    splitter->setHandleWidth(8);
    splitter->addWidget(table_);
    splitter->addWidget(below);
    splitter->setSizes({450, 550});
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 6, 0, 0);
    layout->addWidget(summary_);
    layout->addWidget(splitter, 1);

    connect(filter_, &QComboBox::currentIndexChanged, this,
            [this](int filter) { pairs_->setFilter(filter); });
    connect(cases_, &QTableView::activated, this,
            [this](const QModelIndex& index) { Q_EMIT inspectWanted(pairs_->selectionAt(index)); });
}

void CompareTab::setReports(const std::shared_ptr<const Report>& first,
                            const std::shared_ptr<const Report>& second) {
    inBackground(
        this, [=] { return compare(*first, *second); },
        [=, this, request = request_.next()](const Result<Comparison>& result) {
            if (request_.is(request)) {
                const Comparison both =
                    result.ok() ? result.value() : Comparison{.summary = result.error().what()};
                summary_->setText(notesOf(both.table) + '\n' + qString(both.summary));
                table_->setTable(both.table);
                pairs_->set({first, second}, both.pairs, filter_->currentIndex());
            }
        });
}

} // namespace cebag::ui
