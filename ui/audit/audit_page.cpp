#include "ui/audit/audit_page.h"

#include "core/audit/summary.h"
#include "ui/audit/audit_form.h"
#include "ui/audit/audit_view.h"
#include "ui/audit/library_bar.h"
#include "ui/benchmark/run_box.h"
#include "ui/benchmark/run_shelf.h"
#include "ui/figures/convert.h"
#include "ui/inspect/conversation.h"
#include "ui/session/verdict.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/dialogs.h"
#include "ui/widgets/labels.h"

#include <QApplication>
#include <QBoxLayout>
#include <QClipboard>
#include <QComboBox>
#include <QHeaderView>
#include <QPushButton>
#include <QStackedWidget>
#include <QTabBar>
#include <QTableView>

namespace cebag::ui {

AuditPage::AuditPage(RunShelf& shelf, AuditSession& session, ModelService& service,
                     const Conversation& conversation)
    : shelf_(&shelf),
      session_(&session),
      service_(&service),
      conversation_(&conversation),
      library_(new LibraryBar(session)),
      modes_(new QTabBar),
      inputs_(new QStackedWidget),
      form_(new AuditForm),
      runs_(runBoxOf(shelf, tr("Run to audit"))),
      auditRun_(new QPushButton(tr("Audit the run"))),
      rows_(new QTableView),
      summary_(plainLabel()),
      results_(new QStackedWidget),
      guide_(plainLabel({}, QPalette::PlaceholderText)),
      versions_(new QTabBar),
      view_(new AuditView) {
    modes_->setAccessibleName(tr("What to audit"));
    modes_->addTab(tr("A text"));
    modes_->addTab(tr("A run"));
    inputs_->addWidget(form_);
    inputs_->addWidget(makeQueue());
    guide_->setAccessibleName(tr("What to do"));
    guide_->setAlignment(Qt::AlignCenter);
    guide_->setContentsMargins(160, 0, 160, 60);
    results_->addWidget(guide_);
    results_->addWidget(view_);
    versions_->setAccessibleName(tr("Which answer"));
    versions_->addTab(tr("The answer"));
    versions_->addTab(tr("Answered again"));
    view_->answerColumn().insertWidget(0, versions_);
    addCommands();

    auto* splitter = new QSplitter;
    for (const auto& [above, below] :
         {std::pair<QWidget*, QWidget*>(modes_, inputs_), {library_, results_}}) {
        auto* pane = new QWidget;
        auto* column = new QVBoxLayout(pane);
        column->setContentsMargins({});
        column->addWidget(above);
        column->addWidget(below, 1);
        splitter->addWidget(pane);
    }
    splitter->setChildrenCollapsible(false);
    splitter->setHandleWidth(10);
    splitter->setSizes({410, 940});
    splitter->setStretchFactor(1, 1);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(8, 6, 8, 2);
    layout->addWidget(splitter);

    connect(modes_, &QTabBar::currentChanged, this, [this](int mode) {
        inputs_->setCurrentIndex(mode);
        dropAgain();
        followRun();
    });
    connect(versions_, &QTabBar::currentChanged, this, &AuditPage::showCurrent);
    connect(form_, &AuditForm::auditWanted, this,
            [this] { library_->withModels([this] { auditForm(); }); });
    connect(form_, &AuditForm::answerWanted, this, &AuditPage::answerWanted);
    connect(form_, &AuditForm::failed, this, &AuditPage::failed);
    connect(session_, &AuditSession::changed, this, &AuditPage::showCurrent);
    connect(shelf_, &RunShelf::changed, this, &AuditPage::followRun);
    showCurrent();
}

AuditPage::~AuditPage() {
    answering_.request_stop();
    generating_.request_stop();
    rows_->setModel(nullptr);
}

QWidget* AuditPage::makeQueue() {
    rows_->setAccessibleName(tr("Review queue"));
    rows_->setModel(&queue_);
    styleRows(*rows_);
    rows_->horizontalHeader()->setStretchLastSection(true);
    rows_->horizontalHeader()->setDefaultAlignment(Qt::AlignLeft);
    for (int column = 0; const QString& widest :
                         {QString("0.00"), qString(titleOf(AuditAction::Safe)), verdictOf(false)}) {
        rows_->setColumnWidth(column++, fontMetrics().horizontalAdvance(widest) + 14);
    }
    summary_->setAccessibleName(tr("The run's audit"));
    summary_->setTextFormat(Qt::RichText);
    auditRun_->setToolTip(
        tr("Against each case's evidence and the library that is in use. Reviews are kept."));
    auto* top = new QHBoxLayout;
    top->addWidget(runs_, 1);
    top->addWidget(auditRun_);
    auto* whole = new QWidget;
    auto* column = new QVBoxLayout(whole);
    column->setContentsMargins({});
    column->addLayout(top);
    column->addWidget(rows_, 1);
    column->addWidget(summary_);
    connect(runs_, &QComboBox::currentIndexChanged, this, &AuditPage::followRun,
            Qt::QueuedConnection);
    connect(rows_->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
            &AuditPage::showCurrent);
    connect(auditRun_, &QPushButton::clicked, this, [this] {
        library_->withModels([this, run = currentRun()] { Q_EMIT auditWanted(run); });
    });
    return whole;
}

void AuditPage::addCommands() {
    const auto addRow = [](QBoxLayout& column, const QList<QAction*>& actions) {
        auto* whole = new QWidget;
        auto* row = new QHBoxLayout(whole);
        row->setContentsMargins({});
        for (QAction* action : actions) {
            // A key that is held down would review answers that nobody has read.
            action->setAutoRepeat(false);
            row->addWidget(buttonFor(action));
        }
        column.addWidget(whole);
        return whole;
    };
    again_ = addAction(tr("Answer again"), this, &AuditPage::answerAgain);
    again_->setToolTip(tr("Have the loaded model answer from the evidence only, and audit that"));
    QAction* copy = addAction(tr("Copy with disclaimer"), this, [this] {
        if (const auto shown = current()) {
            QApplication::clipboard()->setText(
                qString(shown->audited.answer + "\n\n" + disclaimerOf(shown->audited.audit)));
            Q_EMIT said(tr("Copied"));
        }
    });
    addRow(view_->answerColumn(),
           {again_, copy, addAction(tr("Export the report…"), this, &AuditPage::exportReport)});
    reviewing_ = {
        addAction(tr("Correct (C)"), Qt::Key_C, this, [this] { review(false); }),
        addAction(tr("Incorrect (X)"), Qt::Key_X, this, [this] { review(true); }),
        addAction(tr("Clear"), Qt::Key_Delete, this, [this] { review(std::nullopt); }),
        addAction(tr("Claim is right (R)"), Qt::Key_R, this, [this] { reviewClaim(false); }),
        addAction(tr("Claim is wrong (W)"), Qt::Key_W, this, [this] { reviewClaim(true); }),
        addAction(tr("Show in Inspect"), this, [this] {
            Q_EMIT inspectWanted(
                {tr("From the audit"), currentRun()->report, {queue_.trialAt(currentRow())}});
        })};
    reviewing_[4]->setToolTip(tr("This marks the answer incorrect too, until you change that. "
                                 "Press again to take the claim's mark away."));
    forRun_ = {addRow(view_->answerColumn(), reviewing_.first(3)),
               addRow(view_->claimColumn(), reviewing_.last(3))};
}

bool AuditPage::showsRun() const {
    return modes_->currentIndex() == 1;
}

bool AuditPage::showsAgain() const {
    return ofAgain_ && versions_->currentIndex() == 1;
}

RunPointer AuditPage::currentRun() const {
    return shelf_->at(runs_->currentIndex());
}

int AuditPage::currentRow() const {
    return rows_->currentIndex().row();
}

std::optional<AuditSession::Outcome> AuditPage::current() const {
    if (showsAgain()) {
        return ofAgain_;
    }
    if (!showsRun() || currentRow() < 0) {
        return showsRun() ? std::nullopt : ofTyped_;
    }
    const AuditedAnswer audited = queue_.answerAt(currentRow());
    return {{audited, passagesOf({&audited, 1}, session_->index())}};
}

void AuditPage::take(const AuditQuery& query, const std::vector<std::filesystem::path>& reports) {
    forget();
    modes_->setCurrentIndex(0);
    form_->take(query, reports);
}

void AuditPage::forget() {
    session_->stop();
    form_->clear();
    typed_ = {};
    ofTyped_.reset();
    dropAgain();
    showCurrent();
}

void AuditPage::select(const RunPointer& run) {
    if (const int row = shelf_->rowOf(run); row >= 0) {
        runs_->setCurrentIndex(row);
    }
}

void AuditPage::setIdentifiersHidden(bool hidden) {
    identifiersHidden_ = hidden;
    library_->setIdentifiersHidden(hidden);
    form_->setIdentifiersHidden(hidden);
    view_->setIdentifiersHidden(hidden);
}

void AuditPage::showEvent(QShowEvent* /*event*/) {
    shelf_->openLatest();
    followRun();
    if (!session_->libraryPath().empty() && !session_->library() &&
        session_->activity().isEmpty() && session_->downloads().empty()) {
        session_->refresh();
    }
}

void AuditPage::auditForm() {
    typed_ = form_->query();
    // An earlier verdict must not stand beside a text that it is not about.
    ofTyped_.reset();
    dropAgain();
    session_->audit(typed_, [this](const AuditSession::Outcome& outcome) {
        ofTyped_ = outcome;
        showCurrent();
    });
}

void AuditPage::dropAgain() {
    std::exchange(answering_, std::stop_source(std::nostopstate)).request_stop();
    if (std::exchange(generating_, std::stop_source(std::nostopstate)).request_stop()) {
        Q_EMIT said({});
    }
    ofAgain_.reset();
}

void AuditPage::answerAgain() {
    if (!service_->model()) {
        Q_EMIT modelWanted();
        return;
    }
    AuditQuery query = typed_;
    if (showsRun()) {
        const Trial& trial = currentRun()->report->run->trials.at(queue_.trialAt(currentRow()));
        const Result<AuditQuery> own =
            attempt([&] { return queryOf(trial, session_->index().passage(trial.passageId)); });
        if (!own.ok()) {
            Q_EMIT failed(own.error());
            return;
        }
        query = own.value();
    }
    query.tokens.clear();
    dropAgain();
    answering_ = {};
    const std::stop_token stop = answering_.get_token();
    const auto audited = [=, this](const AuditSession::Outcome& outcome) {
        if (!stop.stop_requested()) {
            ofAgain_ = outcome;
            versions_->setCurrentIndex(1);
            showCurrent();
        }
    };
    const auto answered = [=, this](const Result<Evidence>& evidence) {
        Q_EMIT said({});
        AuditQuery second = query;
        second.answer = evidence.ok() ? evidence.value().answer : "";
        evidence.ok() ? session_->audit(second, audited) : Q_EMIT failed(evidence.error());
    };
    library_->withModels([=, this] {
        session_->ground(query, [=, this](const Query& grounded) {
            if (stop.stop_requested()) {
                return;
            }
            Q_EMIT said(tr("Answering from the evidence…"));
            generating_ = service_->ask({.text = grounded.question,
                                         .protocol = keepingToEvidence(conversation_->protocol()),
                                         .passage = grounded.passage},
                                        answered);
        });
    });
}

void AuditPage::review(std::optional<bool> hallucinated) {
    const int row = currentRow();
    shelf_->review(currentRun(), queue_.trialAt(row), hallucinated);
    followRun();
    if (const int next = queue_.nextToReview(row); hallucinated && next >= 0) {
        rows_->selectRow(next);
    }
}

void AuditPage::reviewClaim(bool wrong) {
    const Claim* claim = view_->currentClaim();
    if (claim == nullptr) {
        return;
    }
    std::map<TextSpan, bool> marks = queue_.answerAt(currentRow()).claimReviews;
    const std::size_t trial = queue_.trialAt(currentRow());
    if (marks.contains(claim->span) && marks[claim->span] == wrong) {
        marks.erase(claim->span);
    } else {
        marks[claim->span] = wrong;
        if (wrong) {
            shelf_->review(currentRun(), trial, true);
        }
    }
    shelf_->reviewClaims(currentRun(), trial, marks);
    followRun();
}

void AuditPage::exportReport() {
    std::vector<AuditedAnswer> answers;
    Passages known;
    for (int row = 0; showsRun() && row < queue_.rowCount(); ++row) {
        answers.push_back(queue_.answerAt(row));
    }
    for (const auto* outcome : {&ofTyped_, &ofAgain_}) {
        if (!showsRun() && *outcome) {
            answers.push_back((*outcome)->audited);
            answers.back().id = outcome == &ofAgain_ ? "Answered again" : "";
            known.insert((*outcome)->passages.begin(), (*outcome)->passages.end());
        }
    }
    const std::function<Passages()> passages = [=, index = session_->index()] {
        return known.empty() ? passagesOf(answers, index) : known;
    };
    auto* dialog =
        new AuditExportDialog(answers, identifiersHidden_ ? nullptr : passages, window());
    connect(dialog, &QDialog::accepted, this, [this, dialog] { Q_EMIT saveWanted(dialog); });
    present(dialog);
}

void AuditPage::followRun() {
    if (!isVisible() || !showsRun()) {
        showCurrent();
        return;
    }
    const auto [before, trial] = shownTrial_;
    queue_.setRun(currentRun());
    if (currentRow() < 0 && queue_.rowCount() > 0) {
        const int row =
            before.lock() == currentRun() ? queue_.rowOf(trial) : queue_.nextToReview(0);
        rows_->selectRow(std::max(row, 0));
    }
    summary_->setText(queue_.rowCount() > 0 ? linesAsHtml(queue_.summary()) : QString());
    showCurrent();
}

QString AuditPage::guidance() const {
    const RunPointer run = currentRun();
    if (!showsRun()) {
        return !session_->activity().isEmpty()
                   ? session_->activity() + "…"
                   : tr("Paste an answer or a draft report on the left, with the case's report, or "
                        "choose your library above.\n\nEach claim is then underlined by its "
                        "verdict, "
                        "beside the passage that supports or contradicts it.");
    }
    if (!run) {
        return tr("There is no run yet. Run a benchmark, or open a table of questions and answers "
                  "with Run > Open runs or results.");
    }
    return !run->activity.isEmpty()
               ? run->activity + "…"
               : tr("This run has not been audited. Choose your library above, unless its cases "
                    "have their own evidence, and press Audit the run.");
}

void AuditPage::showCurrent() {
    const RunPointer run = currentRun();
    if (showsRun() && currentRow() >= 0) {
        const std::size_t trial = queue_.trialAt(currentRow());
        if (shownTrial_.first.lock() != run || shownTrial_.second != trial) {
            shownTrial_ = {run, trial};
            dropAgain();
        }
    }
    const std::optional<AuditSession::Outcome> shown = current();
    const bool reviewable = shown && showsRun() && run && !showsAgain();
    guide_->setText(guidance());
    results_->setCurrentIndex(shown ? 1 : 0);
    versions_->setVisible(ofAgain_.has_value());
    auditRun_->setEnabled(run && run->report && run->activity.isEmpty());
    again_->setEnabled(shown && !shown->audited.question.empty());
    for (QWidget* row : forRun_) {
        row->setVisible(showsRun());
    }
    for (QAction* action : reviewing_) {
        action->setEnabled(reviewable);
    }
    const AuditSession::Outcome outcome = shown.value_or(AuditSession::Outcome());
    view_->setAudit(outcome.audited, outcome.passages);
}

} // namespace cebag::ui
