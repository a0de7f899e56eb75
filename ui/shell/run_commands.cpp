#include "ui/shell/run_commands.h"

#include "core/experiment/plan.h"
#include "core/experiment/settings.h"
#include "ui/audit/audit_page.h"
#include "ui/benchmark/benchmark_page.h"
#include "ui/benchmark/paper_dialog.h"
#include "ui/benchmark/report_exporter.h"
#include "ui/benchmark/run_dialog.h"
#include "ui/benchmark/run_entries.h"
#include "ui/figures/convert.h"
#include "ui/inspect/inspect_page.h"
#include "ui/inspect/review_bar.h"
#include "ui/risk/risk_page.h"
#include "ui/session/privacy.h"
#include "ui/shell/exporter.h"
#include "ui/shell/opener.h"
#include "ui/tokens/detectors_dialog.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/dialogs.h"
#include "ui/widgets/labels.h"

#include <QAbstractButton>
#include <QBoxLayout>
#include <QMainWindow>
#include <QMenuBar>
#include <QProgressBar>

#include <numeric>

namespace cebag::ui {

RunCommands::RunCommands(const Registry& registry, const hub::Settings& hub,
                         const ImageIndex& index, const Parts& parts)
    : registry_(registry),
      hub_(hub),
      index_(index),
      parts_(parts),
      shelf_(registry, index),
      queue_(*parts.service, shelf_, registry, hub, index),
      page_(new BenchmarkPage(shelf_)),
      riskPage_(new RiskPage(shelf_, *parts.risk)),
      auditPage_(
          new AuditPage(shelf_, *parts.audit, *parts.service, parts.inspect->conversation())),
      reportExporter_(new ReportExporter(shelf_, index, parts.window)) {
    connectRuns();
    connectRiskPage();
    connectAuditPage();
    connectDetectors();
    connect(parts_.opener, &Opener::resultsFound, this,
            [this](const RunShelf::Paths& paths) { shelf_.open(paths); });
    connect(parts_.opener, &Opener::datasetOpened, this, [this](OpenDataset dataset) {
        datasets_.removeIf(
            [&](const OpenDataset& old) { return old.choice.path == dataset.choice.path; });
        datasets_.append(dataset);
        if (dialog_) {
            dataset.title = titleOnScreen(dataset, datasets_.size());
            dialog_->addDataset(dataset);
        }
    });
    connect(page_, &BenchmarkPage::inspectWanted, this, &RunCommands::inspect);
    connect(&parts_.inspect->reviewBar(), &ReviewBar::reviewed, this,
            [this](const EntryPointer& entry) {
                const RunCase reviewed = entry->inRun.value_or(RunCase());
                shelf_.review(inspected_, reviewed.trial, reviewed.review);
            });
    connect(reportExporter_, &ReportExporter::progressed, this, &RunCommands::said);
    connect(reportExporter_, &ReportExporter::failed, this, &RunCommands::failed);
}

RunCommands::~RunCommands() {
    closing_.request_stop();
    delete dialog_;
    delete paperDialog_;
    delete detectorsDialog_;
    // These use the shelf.
    delete reportExporter_;
    delete auditPage_;
    delete riskPage_;
    delete page_;
}

void RunCommands::connectRuns() {
    connect(&shelf_, &RunShelf::failed, this, &RunCommands::failed);
    connect(&shelf_, &RunShelf::noted, this, &RunCommands::noted);
    connect(&shelf_, &RunShelf::opened, this, [this] { Q_EMIT pageWanted(page_); });
    connect(&shelf_, &RunShelf::changed, this, [this](const RunPointer& run) {
        // The file may have been listed anew, and it is the listed run that reviews must reach.
        if (inspected_ && run->report && run->path == inspected_->path && shelf_.rowOf(run) >= 0) {
            inspected_ = run;
            parts_.inspect->reviewBar().setAgreement(qString(describe(run->report->agreement)));
        }
        showCommands();
    });
    connect(&shelf_, &RunShelf::reviewFailed, this,
            [this](const RunPointer& run, std::size_t trial) {
                if (run == inspected_) {
                    parts_.inspect->reviewBar().restore(trial,
                                                        run->report->run->trials.at(trial).review);
                }
            });
    connect(&queue_, &RunQueue::failed, this, &RunCommands::failed);
    connect(&queue_, &RunQueue::noted, this, &RunCommands::noted);
    connect(&queue_, &RunQueue::changed, this, &RunCommands::showCommands);
    connect(&queue_, &RunQueue::started, page_,
            [this](const RunPointer& run) { page_->select({run}); });
    connect(&queue_, &RunQueue::finished, page_, &BenchmarkPage::select);
    connect(page_, &BenchmarkPage::selectionChanged, this, &RunCommands::showCommands);
}

void RunCommands::connectRiskPage() {
    connect(page_, &BenchmarkPage::selectionChanged, riskPage_, [this] {
        // A list that fills by itself must not take the user away from the run that they chose.
        if (!riskPage_->isVisible()) {
            riskPage_->select(page_->current());
        }
    });
    connect(riskPage_, &RiskPage::inspectWanted, this, &RunCommands::inspect);
    connect(riskPage_, &RiskPage::reviewWanted, this, &RunCommands::reviewAll);
    connect(riskPage_, &RiskPage::benchmarkWanted, this, &RunCommands::newBenchmark);
    connect(riskPage_, &RiskPage::exportWanted, reportExporter_, &ReportExporter::exportRisk);
    connect(riskPage_, &RiskPage::said, this, &RunCommands::said);
    connect(riskPage_, &RiskPage::failed, this, &RunCommands::failed);
}

void RunCommands::connectAuditPage() {
    connect(page_, &BenchmarkPage::selectionChanged, auditPage_, [this] {
        if (!auditPage_->isVisible()) {
            auditPage_->select(page_->current());
        }
    });
    connect(auditPage_, &AuditPage::answerWanted, this, &RunCommands::auditAnswer);
    connect(auditPage_, &AuditPage::auditWanted, this, [this](const RunPointer& run) {
        goOn(run, parts_.audit->methodsFor(*run->report->run), parts_.audit->downloads());
    });
    connect(auditPage_, &AuditPage::inspectWanted, this, &RunCommands::inspect);
    connect(auditPage_, &AuditPage::saveWanted, this, [this](const AuditExportDialog* dialog) {
        parts_.exporter->chooseFile(
            tr("Save the audit"), "audit",
            {tr("PDF (*.pdf)"), tr("Web page (*.html)"), tr("Text (*.txt)")}, dialog->writer());
    });
    connect(auditPage_, &AuditPage::said, this, &RunCommands::said);
    connect(auditPage_, &AuditPage::failed, this, &RunCommands::failed);
    connect(parts_.audit, &AuditSession::failed, this, &RunCommands::failed);
}

void RunCommands::connectDetectors() {
    const auto isOnShow = [this] { return detectorsDialog_ && detectorsDialog_->isVisible(); };
    connect(parts_.detectors, &DetectorSession::failed, this, [=, this](const Error& error) {
        isOnShow() ? detectorsDialog_->showError(identifiersHidden_ ? withoutNames() : error)
                   : Q_EMIT failed(error);
    });
    connect(parts_.detectors, &DetectorSession::progressed, this,
            [this] { Q_EMIT said(parts_.detectors->activity()); });
    connect(parts_.detectors, &DetectorSession::taught, this, &RunCommands::said);
}

void RunCommands::showDetectors() {
    shelf_.openLatest();
    if (!detectorsDialog_) {
        detectorsDialog_ =
            new DetectorsDialog(*parts_.detectors, shelf_, *parts_.service, parts_.window);
        detectorsDialog_->setAttribute(Qt::WA_DeleteOnClose);
        connect(detectorsDialog_, &DetectorsDialog::saveWanted, this,
                [this](const TrainedPointer& trained) {
                    parts_.exporter->chooseFile(
                        tr("Save the detector"), qString(trained->detector),
                        {tr("Trained detector (*%1)").arg(trainedExtension)},
                        [trained](const QFileInfo&) { return fileOf(*trained); });
                });
    }
    detectorsDialog_->select(page_->current());
    detectorsDialog_->show();
    detectorsDialog_->raise();
}

void RunCommands::auditAnswer() {
    if (!parts_.inspect->hasAnswer()) {
        Q_EMIT said(tr("Inspect has no answer on show. Ask a question there first."));
        return;
    }
    const CaseEntry& entry = *parts_.inspect->conversation().current();
    const Evidence& shown = *entry.findings.shown();
    const Case& source = entry.source;
    auditPage_->take(
        {source.question, shown.answer, source.passage, !source.images.empty(), shown.tokens},
        parts_.inspect->reports());
    Q_EMIT pageWanted(auditPage_);
}

void RunCommands::addMenu(const QList<QAction*>& openers) {
    openers_ = openers;
    QMenu* menu = parts_.window->menuBar()->addMenu(tr("&Run"));
    QAction* create =
        menu->addAction(tr("&New benchmark…"), tr("Ctrl+R"), this, &RunCommands::newBenchmark);
    QAction* paper = menu->addAction(tr("Reproduce the pape&r…"), this, &RunCommands::reproduce);
    QAction* open = menu->addAction(tr("&Open runs or results…"), tr("Ctrl+Shift+R"), this, [this] {
        chooseFiles(tr("Open runs, tables of answers, or the paper's results"),
                    [this](const RunShelf::Paths& paths) { shelf_.open(paths); });
    });
    menu->addSeparator();
    pause_ =
        menu->addAction({}, this, [this] { queue_.isPaused() ? queue_.resume() : queue_.pause(); });
    cancel_ = menu->addAction(tr("&Cancel"), &queue_, &RunQueue::cancel);
    cancel_->setToolTip(tr("Stop, and drop the runs that are waiting. What is finished is kept."));
    menu->addSeparator();
    finish_ =
        menu->addAction(tr("&Finish this run"), this, [this] { goOn(page_->current(), {}, {}); });
    forIdleRun_ = {menu->addAction(tr("&Add detectors or labels…"), this, &RunCommands::addMethods),
                   menu->addAction(tr("Add &scores from a table…"), this, [this] {
                       chooseFiles(tr("Choose a table of ids and scores"),
                                   [this, run = page_->current()](const RunShelf::Paths& tables) {
                                       for (const std::filesystem::path& table : tables) {
                                           shelf_.addScores(run, table);
                                       }
                                   });
                   })};
    forAnyRun_ = {
        menu->addAction(tr("Re&view the answers"), this, [this] { reviewAll(page_->current()); }),
        menu->addAction(tr("&Export…"), this,
                        [this] { reportExporter_->exportRuns(page_->selected()); }),
        menu->addAction(tr("&Look for the images…"), this, &RunCommands::findImages)};
    forIdleRun_ << menu->addAction(tr("Close this r&un"), this,
                                   [this] { shelf_.remove(page_->current()); });
    page_->addCommands({create, paper, open},
                       {finish_, forIdleRun_[0], forAnyRun_[0], forAnyRun_[1]});
    showCommands();
}

QWidget* RunCommands::makeProgress() {
    auto* whole = new QWidget;
    auto* words = new ElidedLabel;
    words->setAccessibleName(tr("Progress of the run"));
    auto* bar = new QProgressBar;
    bar->setFixedWidth(140);
    auto* layout = new QHBoxLayout(whole);
    layout->setContentsMargins({});
    for (QWidget* widget :
         std::initializer_list<QWidget*>{words, bar, buttonFor(pause_), buttonFor(cancel_)}) {
        layout->addWidget(widget);
    }
    connect(&queue_, &RunQueue::changed, whole, [=, this] {
        words->setText(queue_.activity());
        bar->setValue(qFloor(queue_.share() * bar->maximum()));
        whole->setVisible(!queue_.isIdle());
    });
    return whole;
}

void RunCommands::showCommands() {
    pause_->setText(queue_.isPaused() ? tr("Resu&me") : tr("&Pause"));
    pause_->setEnabled(queue_.isPaused() || queue_.canPause());
    cancel_->setEnabled(!queue_.isIdle());
    const RunPointer run = page_->current();
    const bool read = run && run->report;
    const bool idle = read && run->activity.isEmpty();
    finish_->setVisible(idle &&
                        (run->report->counts.pending > 0 ||
                         std::ranges::any_of(run->report->detectors, &DetectorReport::outdated)));
    for (QAction* action : forAnyRun_ + forIdleRun_) {
        action->setEnabled(forIdleRun_.contains(action) ? idle : read);
    }
}

void RunCommands::chooseFiles(const QString& title,
                              const std::function<void(const RunShelf::Paths&)>& use) {
    auto* dialog = new FileDialog(parts_.window, title, QFileDialog::ExistingFiles);
    dialog->setSidebarUrls(dialog->sidebarUrls()
                           << QUrl::fromLocalFile(QFileInfo(shelf_.folder()).filePath()));
    connect(dialog, &QFileDialog::filesSelected, this, [use](const QStringList& files) {
        RunShelf::Paths paths;
        for (const QString& file : files) {
            paths.push_back(QFileInfo(file).filesystemAbsoluteFilePath());
        }
        use(paths);
    });
    present(dialog);
}

QString RunCommands::titleOnScreen(const OpenDataset& dataset, qsizetype number) const {
    return identifiersHidden_ && !isPublic(*dataset.cases) ? tr("Your table (%1)").arg(number)
                                                           : dataset.title;
}

void RunCommands::newBenchmark() {
    Q_EMIT pageWanted(page_);
    const Protocol protocol = parts_.inspect->conversation().protocol();
    QList<OpenDataset> datasets = datasets_;
    for (qsizetype i = 0; i < datasets.size(); ++i) {
        datasets[i].title = titleOnScreen(datasets[i], i + 1);
    }
    RunDialog* dialog = dialog_ = new RunDialog(
        {registry_, hub_, protocol, shelf_.folder(), openers_}, datasets, parts_.window);
    const auto takeModel = [this, dialog, protocol] {
        if (const std::optional<ModelInfo>& loaded = parts_.service->model()) {
            dialog->setLoadedModel(*loaded);
            dialog->panel().measure(*parts_.service, protocol);
        }
    };
    takeModel();
    dialog->panel().setLibrary(parts_.audit->libraryPath());
    dialog->panel().setSpanDetector(parts_.detectors->spanFile(), parts_.detectors->spanModels());
    if (parts_.service->isLoading()) {
        connect(parts_.service, &ModelService::loaded, dialog, takeModel, Qt::SingleShotConnection);
    }
    connect(dialog, &RunDialog::saveWanted, this, [this, dialog] {
        parts_.exporter->chooseFile(
            tr("Save the grid"), "grid", {tr("Grid (*.json)")},
            [grid = dialog->grid()](const QFileInfo&) { return gridFileOf(grid); });
    });
    connect(dialog, &QDialog::accepted, this, [this, dialog] {
        enqueue(dialog->grid(), dialog->datasets(), dialog->folder(), dialog->panel().downloads());
    });
    present(dialog);
}

void RunCommands::reproduce() {
    Q_EMIT pageWanted(page_);
    if (!paperDialog_) {
        const std::optional<ModelInfo>& loaded = parts_.service->model();
        const engine::Options options = loaded ? loaded->options : engine::resolve({});
        paperDialog_ =
            new PaperDialog({registry_, hub_, index_, options}, *parts_.service, parts_.window);
        paperDialog_->setAttribute(Qt::WA_DeleteOnClose);
        connect(paperDialog_, &QDialog::accepted, this, [this] {
            enqueue(paperDialog_->grid(), paperDialog_->datasets(), shelf_.folder(), {});
        });
    }
    // Not modal, since its downloads may take hours.
    paperDialog_->show();
    paperDialog_->raise();
}

void RunCommands::enqueue(const Grid& grid, const std::vector<std::shared_ptr<const Dataset>>& read,
                          const std::filesystem::path& folder,
                          const std::vector<std::string>& downloads) {
    std::vector<RunQueue::Job> jobs;
    for (const Experiment& experiment : grid.experiments()) {
        jobs.push_back({nullptr, experiment, read[jobs.size() % read.size()], folder, downloads});
    }
    enqueue(jobs);
}

void RunCommands::addMethods() {
    const RunPointer run = page_->current();
    const Run& stored = *run->report->run;
    auto* dialog = new MethodsDialog(registry_, hub_, &stored, parts_.window);
    dialog->panel().setNliModel(nliModelOf(stored.header, index_));
    const std::string library = settingIn(stored.header, setting::library);
    dialog->panel().setLibrary(library.empty() ? parts_.audit->libraryPath()
                                               : index_.placeNamed(library));
    if (!stored.header.settings.contains(setting::spanDetector)) {
        dialog->panel().setSpanDetector(parts_.detectors->spanFile(),
                                        parts_.detectors->spanModels());
    }
    dialog->panel().setWorkload(workloadOf(stored));
    dialog->panel().setModels({index_.placeNamed(stored.header.model)}, offerOf(stored),
                              protocolOf(stored.header).maxNewTokens);
    const std::optional<ModelInfo>& loaded = parts_.service->model();
    if (loaded && loaded->name == stored.header.model && !stored.header.imported) {
        dialog->panel().measure(*parts_.service, protocolOf(stored.header));
    }
    connect(dialog, &QDialog::accepted, this, [this, dialog, run] {
        goOn(run, dialog->panel().methods(), dialog->panel().downloads());
    });
    present(dialog);
}

void RunCommands::goOn(const RunPointer& run, const Methods& methods,
                       std::vector<std::string> downloads) {
    const Run& stored = *run->report->run;
    Experiment experiment;
    experiment.methods = methods;
    if (lacksEvidence(stored, methods.detectors, registry_)) {
        experiment.model = index_.placeNamed(stored.header.model);
        experiment.options = engineOptionsOf(stored.header);
        // A run records only the kind of its devices.
        const std::optional<ModelInfo>& loaded = parts_.service->model();
        if (loaded && kindOfDevice(loaded->options) == kindOfDevice(experiment.options)) {
            experiment.options.device = loaded->options.device;
        }
    }
    enqueue({{run, experiment, nullptr, {}, std::move(downloads)}});
}

void RunCommands::enqueue(const std::vector<RunQueue::Job>& jobs) {
    const auto add = [this, jobs] {
        for (RunQueue::Job job : jobs) {
            if (!job.run) {
                const DatasetChoice& choice = job.experiment.dataset;
                job.run = shelf_.addWaiting(
                    qString(titleOf({isPublic(*job.dataset) ? job.dataset->name : choice.name,
                                     nameOf(choice.selection.mode), job.experiment.model})));
            }
            queue_.add(std::move(job));
        }
    };
    const bool swaps = std::ranges::any_of(
        jobs, [this](const RunQueue::Job& job) { return queue_.otherModelFor(job).has_value(); });
    swaps ? parts_.exporter->beforeLosingAnswers(add) : add();
}

void RunCommands::inspect(const Selection& selection) {
    const RunPointer run = shelf_.runOf(selection.report);
    if (!run || selection.trials.empty()) {
        return;
    }
    const auto show = [this, run, request = inspecting_.next()](
                          const Result<std::vector<EntryPointer>>& entries) {
        if (!entries.ok()) {
            Q_EMIT failed(entries.error());
        } else if (inspecting_.is(request)) {
            for (const EntryPointer& entry : entries.value()) {
                if (auto& inRun = entry->inRun; inRun && run->reviews.contains(inRun->trial)) {
                    inRun->review = run->reviews.at(inRun->trial);
                }
            }
            inspected_ = run;
            Q_EMIT pageWanted(parts_.inspect);
            parts_.inspect->showRunCases(entries.value());
            parts_.inspect->reviewBar().setAgreement(qString(describe(run->report->agreement)));
        }
    };
    inBackground(this, [selection, index = index_] { return entriesOf(selection, index); }, show);
}

void RunCommands::reviewAll(const RunPointer& run) {
    const std::shared_ptr<const Report> report = run->report;
    const std::vector<Trial>& trials = report->run->trials;
    std::vector<std::size_t> all(trials.size());
    std::iota(all.begin(), all.end(), 0);
    // What is left to do comes first.
    std::ranges::stable_partition(
        all, [&](std::size_t i) { return trials[i].seen && !trials[i].review; });
    inspect({tr("All"), report, all});
}

void RunCommands::findImages() {
    auto* dialog = new FileDialog(
        parts_.window, tr("Choose the folder that holds the run's images"), QFileDialog::Directory);
    connect(dialog, &QFileDialog::fileSelected, this,
            [this, run = page_->current()->report->run](const QString& folder) {
                Q_EMIT said(tr("Looking for the images"));
                const auto look =
                    [run, find = index_.finder(QFileInfo(folder).filesystemAbsoluteFilePath(),
                                               closing_.get_token())] {
                        return std::ranges::count_if(run->trials, [&](const Trial& trial) {
                            return !cebag::findImages(trial, find).empty();
                        });
                    };
                inBackground(this, look, [this, run](const Result<std::ptrdiff_t>& found) {
                    Q_EMIT said(found.ok() ? tr("%1 of %2 cases have their images")
                                                 .arg(found.value())
                                                 .arg(run->trials.size())
                                           : QString());
                    if (!found.ok()) {
                        Q_EMIT failed(found.error());
                    }
                });
            });
    present(dialog);
}

} // namespace cebag::ui
