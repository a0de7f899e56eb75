#include "ui/risk/risk_page.h"

#include "core/risk/bases.h"
#include "ui/benchmark/run_box.h"
#include "ui/benchmark/run_shelf.h"
#include "ui/figures/convert.h"
#include "ui/risk/assessment_view.h"
#include "ui/risk/risk_session.h"
#include "ui/widgets/dialogs.h"
#include "ui/widgets/labels.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QGridLayout>
#include <QProgressBar>
#include <QPushButton>
#include <QStackedWidget>

namespace cebag::ui {

RiskPage::RiskPage(RunShelf& shelf, RiskSession& session)
    : shelf_(&shelf),
      session_(&session),
      runs_(runBoxOf(shelf, tr("Run to learn from"))),
      basis_(new QComboBox),
      fit_(new QPushButton(tr("Fit"))),
      freeze_(new QPushButton(tr("Use this threshold"))),
      export_(new QPushButton(tr("Export…"))),
      save_(new QPushButton(tr("Save as…"))),
      close_(new QPushButton(tr("Use none"))),
      stack_(new QStackedWidget),
      guide_(plainLabel()),
      labelled_(new QProgressBar),
      review_(new QPushButton(tr("Review its answers"))),
      view_(new AssessmentView) {
    pool_.setMaxThreadCount(1);
    stack_->addWidget(makeGuide());
    stack_->addWidget(view_);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(8, 6, 8, 2);
    layout->addLayout(makeCommands());
    layout->addWidget(stack_, 1);

    connect(runs_, &QComboBox::currentIndexChanged, this, &RiskPage::followRun,
            Qt::QueuedConnection);
    connect(shelf_, &RunShelf::changed, this, &RiskPage::followRun);
    connect(session_, &RiskSession::modelChanged, this, &RiskPage::followRun);
    connect(view_, &AssessmentView::thresholdMoved, this, &RiskPage::showState);
    connect(view_, &AssessmentView::inspectWanted, this,
            [this](const QString& title, const std::vector<std::size_t>& trials) {
                Q_EMIT inspectWanted({title, report_, trials});
            });
    showState();
}

RiskPage::~RiskPage() {
    working_.request_stop();
}

QLayout* RiskPage::makeCommands() {
    basis_->setAccessibleName(tr("Learn from"));
    basis_->addItem(tr("The best that the run allows"), "");
    basis_->addItem(tr("The four signals"), basis::fourSignal);
    basis_->setToolTip(tr("The best is fused, or for imported work a regression on its scores. The "
                          "four signals must be among the run's detectors."));
    fit_->setToolTip(tr("Fit a risk model to this run, and use it in Inspect"));
    auto* open = new QPushButton(tr("Open a risk model…"));
    auto* row = new QHBoxLayout;
    row->addWidget(new QLabel(tr("Run")));
    row->addWidget(runs_, 1);
    row->addWidget(basis_);
    row->addWidget(fit_);
    row->addSpacing(20);
    for (QPushButton* button : {freeze_, export_, save_, open, close_}) {
        row->addWidget(button);
    }
    connect(fit_, &QPushButton::clicked, this, &RiskPage::fit);
    connect(freeze_, &QPushButton::clicked, this, &RiskPage::freezeThreshold);
    connect(export_, &QPushButton::clicked, this,
            [this] { Q_EMIT exportWanted(assessment_, view_->threshold()); });
    connect(save_, &QPushButton::clicked, this, [this] { chooseFile(true); });
    connect(open, &QPushButton::clicked, this, [this] { chooseFile(false); });
    connect(close_, &QPushButton::clicked, session_, &RiskSession::close);
    return row;
}

QWidget* RiskPage::makeGuide() {
    guide_->setAccessibleName(tr("What a fit needs"));
    guide_->setAlignment(Qt::AlignCenter);
    labelled_->setAccessibleName(tr("Labelled answers"));
    labelled_->setFormat(tr("%v of %m labelled"));
    auto* benchmark = new QPushButton(tr("New benchmark…"));
    auto* buttons = new QHBoxLayout;
    buttons->setSpacing(8);
    buttons->addStretch();
    buttons->addWidget(review_);
    buttons->addWidget(benchmark);
    buttons->addStretch();
    auto* page = new QWidget;
    auto* layout = new QGridLayout(page);
    layout->setVerticalSpacing(14);
    layout->addWidget(guide_, 1, 1);
    layout->addWidget(labelled_, 2, 1);
    layout->addLayout(buttons, 3, 1);
    layout->setRowStretch(0, 2);
    layout->setRowStretch(4, 3);
    for (const int column : {0, 1, 2}) {
        layout->setColumnStretch(column, 1 + column % 2);
    }
    connect(review_, &QPushButton::clicked, this, [this] { Q_EMIT reviewWanted(current()); });
    connect(benchmark, &QPushButton::clicked, this, &RiskPage::benchmarkWanted);
    return page;
}

RunPointer RiskPage::current() const {
    return shelf_->at(runs_->currentIndex());
}

void RiskPage::select(const RunPointer& run) {
    if (const int row = shelf_->rowOf(run); row >= 0) {
        runs_->setCurrentIndex(row);
    }
}

void RiskPage::showEvent(QShowEvent* /*event*/) {
    shelf_->openLatest();
    followRun();
}

void RiskPage::followRun() {
    const RunPointer run = current();
    const std::shared_ptr<const Report> report = run ? run->report : nullptr;
    if (report != counted_.lock() || !report) {
        counted_ = report;
        shortfall_ = report ? shortfallOf(*report->run) : Shortfall();
        session_->setOutlook(report ? qString(describe(shortfall_, report->run->header.groupedBy))
                                    : QString());
    }
    // A fit's held-out figures stay, although its run gains reviews: they say more than any others.
    const bool ofFit = fitting_ || (assessment_ && assessment_->fitted);
    const bool stands = model_ == session_->model() &&
                        (report_ == report || (ofFit && shelf_->runOf(report_) == run));
    if (!stands && isVisible()) {
        working_.request_stop();
        report_ = report;
        model_ = session_->model();
        assessment_.reset();
        fitting_ = false;
        doing_.clear();
        refusal_.clear();
        if (report && model_) {
            start(tr("Applying the risk model…"),
                  [model = model_, cases = report->run](const std::stop_token& stop) {
                      return applyRisk(model, cases, stop);
                  });
        }
    }
    showState();
}

void RiskPage::fit() {
    report_ = current()->report;
    fitting_ = true;
    start(tr("Fitting, and testing on cases that are held out…"),
          [run = report_->run, basis = basis_->currentData().toString().toStdString(),
           registry = session_->workshop().registry](const std::stop_token& stop) {
              return fitRisk(run, {.basis = basis, .folds = {.stop = stop}}, registry);
          });
}

void RiskPage::start(const QString& doing, std::function<Assessment(const std::stop_token&)> work) {
    std::exchange(working_, {}).request_stop();
    const std::stop_token stop = working_.get_token();
    doing_ = doing;
    refusal_.clear();
    assessment_.reset();
    const auto done = [this, stop](const Result<std::shared_ptr<const Assessment>>& made) {
        if (stop.stop_requested()) {
            return;
        }
        doing_.clear();
        fitting_ = false;
        if (made.ok()) {
            showAssessment(made.value());
        } else {
            refusal_ = qString(made.error().what());
        }
        showState();
    };
    inBackground(
        this,
        [stop, work = std::move(work)] { return std::make_shared<const Assessment>(work(stop)); },
        done, &pool_);
    showState();
}

void RiskPage::showAssessment(std::shared_ptr<const Assessment> assessment) {
    assessment_ = std::move(assessment);
    view_->setAssessment(assessment_);
    if (std::exchange(model_, assessment_->model) != assessment_->model) {
        session_->use(model_);
        Q_EMIT said(tr("Inspect now uses this risk model"));
    }
}

void RiskPage::freezeThreshold() {
    const auto model = std::make_shared<RiskModel>(*assessment_->model);
    model->threshold = view_->threshold();
    const auto changed = std::make_shared<Assessment>(*assessment_);
    changed->model = model;
    showAssessment(changed);
}

void RiskPage::chooseFile(bool saving) {
    auto* dialog =
        new FileDialog(window(), saving ? tr("Save the risk model") : tr("Open a risk model"),
                       saving ? QFileDialog::AnyFile : QFileDialog::ExistingFile);
    dialog->setNameFilters({tr("Risk models (*%1)").arg(riskExtension), tr("All files (*)")});
    dialog->setSidebarUrls(dialog->sidebarUrls()
                           << QUrl::fromLocalFile(QFileInfo(session_->folder()).filePath()));
    if (!saving) {
        connect(dialog, &QFileDialog::fileSelected, session_, &RiskSession::open);
        present(dialog);
        return;
    }
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->setDefaultSuffix(riskExtension);
    connect(dialog, &QFileDialog::fileSelected, this,
            [this, model = session_->model()](const QString& path) {
                const auto save = [model, file = QFileInfo(path)] {
                    saveRiskModel(*model, file.filesystemFilePath());
                    return file.fileName();
                };
                inBackground(this, save, [this](const Result<QString>& name) {
                    name.ok() ? Q_EMIT said(tr("Saved %1").arg(name.value()))
                              : Q_EMIT failed(name.error());
                });
            });
    present(dialog);
}

QString RiskPage::guidance() const {
    if (!doing_.isEmpty()) {
        return doing_;
    }
    QStringList paragraphs{refusal_};
    if (const std::shared_ptr<const RiskModel>& model = session_->model()) {
        paragraphs << tr("In use: %1").arg(qString(describe(*model)));
    } else {
        paragraphs << tr(
            "A risk model turns an answer's scores into the chance that it is wrong, and "
            "says when to abstain. It learns from one model's answers to cases like "
            "yours, once they have been labelled or reviewed.");
    }
    if (session_->outlook().isEmpty()) {
        paragraphs << tr("There is no run to learn from yet. Open a table of your cases, or save "
                         "your questions from the File menu and open those. Then run a benchmark, "
                         "and review at least %1 of its answers.")
                          .arg(Shortfall::fewestCases);
    } else if (refusal_.isEmpty()) {
        paragraphs << session_->outlook() + (shortfall_.any() ? "" : ' ' + tr("Press Fit."));
    }
    paragraphs.removeAll(QString());
    return paragraphs.join("\n\n");
}

void RiskPage::showState() {
    const bool hasRun = current() && current()->report;
    stack_->setCurrentIndex(assessment_ ? 1 : 0);
    guide_->setText(guidance());
    labelled_->setVisible(hasRun && shortfall_.any());
    labelled_->setMaximum(static_cast<int>(shortfall_.labelled + shortfall_.cases));
    labelled_->setValue(static_cast<int>(shortfall_.labelled));
    review_->setEnabled(hasRun);
    fit_->setEnabled(hasRun && !shortfall_.any() && !fitting_);
    freeze_->setEnabled(assessment_ && view_->threshold() != assessment_->model->threshold);
    export_->setEnabled(assessment_ != nullptr);
    save_->setEnabled(session_->model() != nullptr);
    close_->setEnabled(session_->model() != nullptr);
}

} // namespace cebag::ui
