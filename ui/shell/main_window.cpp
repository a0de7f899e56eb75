#include "ui/shell/main_window.h"

#include "ui/audit/audit_page.h"
#include "ui/benchmark/benchmark_page.h"
#include "ui/figures/convert.h"
#include "ui/inspect/answer_panel.h"
#include "ui/inspect/inspect_page.h"
#include "ui/risk/risk_page.h"
#include "ui/session/privacy.h"
#include "ui/shell/exporter.h"
#include "ui/shell/model_dialog.h"
#include "ui/shell/opener.h"
#include "ui/shell/protocol_dialog.h"
#include "ui/shell/run_commands.h"
#include "ui/viewer/image_panel.h"
#include "ui/viewer/image_view.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/dialogs.h"
#include "ui/widgets/labels.h"

#include <QActionGroup>
#include <QApplication>
#include <QBoxLayout>
#include <QCheckBox>
#include <QDropEvent>
#include <QMenuBar>
#include <QMessageBox>
#include <QMimeData>
#include <QProgressBar>
#include <QPushButton>
#include <QStackedWidget>
#include <QStatusBar>
#include <QStyleHints>
#include <QTabBar>
#include <QToolBar>
#include <QToolTip>

namespace cebag::ui {

namespace {

constexpr int progressSteps = 1000;

QStringList localFilesIn(const QMimeData& dropped) {
    QStringList files;
    for (const QUrl& url : dropped.urls()) {
        if (url.isLocalFile()) {
            files.append(url.toLocalFile());
        }
    }
    return files;
}

} // namespace

MainWindow::MainWindow(const Registry& registry, const hub::Settings& hub, QString preferencesFile,
                       const ImageIndex& index, const Dataset& samples)
    : registry_(registry),
      hub_(hub),
      preferencesFile_(std::move(preferencesFile)),
      preferences_(Preferences::read(preferencesFile_)),
      lastChoice_(preferences_.model),
      images_(std::make_shared<ImageCache>()),
      service_(registry, hub, images_),
      risk_(registry, hub, index),
      audit_(registry, hub, index),
      detectors_(registry, hub, index),
      banner_(new Banner),
      page_(new InspectPage(service_, risk_, detectors_, images_)),
      opener_(new Opener(registry, hub, index, *page_, this)),
      exporter_(new Exporter(*page_, index, this)),
      runs_(new RunCommands(
          registry, hub, index,
          {this, &service_, page_, opener_, exporter_, &risk_, &audit_, &detectors_})),
      pages_(new QStackedWidget),
      pageTabs_(new QTabBar),
      hideIdentifiers_(new QAction(tr("&Hide identifiers"), this)),
      modelButton_(new QPushButton),
      runsOn_(new ElidedLabel),
      protocolButton_(new QPushButton),
      status_(new ElidedLabel),
      progress_(new QProgressBar),
      cancelLoad_(new QPushButton(tr("Cancel"))) {
    setWindowTitle(tr("CEBaG Workbench"));
    setAcceptDrops(true);
    applyTheme();

    auto* centre = new QWidget;
    auto* layout = new QVBoxLayout(centre);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(banner_);
    layout->addWidget(pages_, 1);
    pages_->addWidget(page_);
    pages_->addWidget(runs_->page());
    pages_->addWidget(runs_->riskPage());
    pages_->addWidget(runs_->auditPage());
    setCentralWidget(centre);
    addFileMenu();
    addModelMenu();
    runs_->addMenu(menuBar()->actions().front()->menu()->actions().first(3));
    addViewMenu();
    addImageMenu();
    addHelpMenu();
    addBars();
    connectMessages();

    connect(QGuiApplication::styleHints(), &QStyleHints::colorSchemeChanged, this,
            &MainWindow::applyTheme);
    connect(&page_->conversation(), &Conversation::modelWanted, this, &MainWindow::chooseModel);
    connect(&page_->conversation(), &Conversation::statusChanged, this,
            [this](const QString& status) {
                if (!service_.isLoading() && pages_->currentWidget() == page_) {
                    status_->setText(status);
                }
            });
    connect(&service_, &ModelService::changed, this, &MainWindow::showModelState);
    connect(&service_, &ModelService::loadFailed, banner_, &Banner::say);
    connect(&service_, &ModelService::loadProgressed, this,
            [this](const QString& doing, double share) {
                status_->setText(doing);
                progress_->setValue(qRound(share * progressSteps));
            });
    connect(&service_, &ModelService::loaded, this, [this](const ModelChoice& choice) {
        preferences_.model = {choice.folderOrId, choice.options};
        savePreferences();
    });
    connect(&risk_, &RiskSession::pageWanted, this, [this] { showPage(2); });
    connect(&risk_, &RiskSession::fileChanged, this, [this] {
        preferences_.riskModel = risk_.file();
        savePreferences();
    });

    audit_.setModels(preferences_.auditNli, preferences_.auditEmbedder);
    audit_.setMarksWords(preferences_.marksWords);
    audit_.setSpanDetector(detectors_.spanFile(), detectors_.spanModels());
    connect(&detectors_, &DetectorSession::keptChanged, this, [this] {
        audit_.setSpanDetector(detectors_.spanFile(), detectors_.spanModels());
        if (const QStringList now = detectors_.inUse();
            std::exchange(preferences_.detectors, now) != now) {
            savePreferences();
        }
    });
    connect(&audit_, &AuditSession::modelsChanged, this, [this] {
        preferences_.marksWords = audit_.marksWords();
        preferences_.auditNli = audit_.methods().nli;
        preferences_.auditEmbedder = audit_.methods().embedder;
        savePreferences();
    });
    connect(runs_->auditPage(), &AuditPage::modelWanted, this, &MainWindow::chooseModel);

    page_->conversation().setProtocol(preferences_.protocol);
    page_->conversation().setAnswerOnOpening(preferences_.answerOnOpening);
    page_->addDataset(samples, samples.name);
    hideIdentifiers_->setChecked(preferences_.hideIdentifiers);
    showModelState();
}

MainWindow::~MainWindow() {
    // Each uses the next, and the page uses the service, which as a member would go first.
    delete runs_;
    delete opener_;
    delete page_;
}

void MainWindow::start() {
    for (const auto& [file, refusal] : registry_.outside) {
        if (!refusal.empty()) {
            banner_->say(Error(refusal, "The rest of the program is not affected."));
        }
    }
    detectors_.start(preferences_.detectors);
    if (!preferences_.riskModel.isEmpty()) {
        risk_.open(preferences_.riskModel);
    }
    if (preferences_.model.folderOrId.empty()) {
        chooseModel();
    } else {
        service_.load(preferences_.model);
    }
}

void MainWindow::connectMessages() {
    const auto say = [this](const Error& error, bool namesFile) {
        banner_->say(namesFile && preferences_.hideIdentifiers ? withoutNames() : error);
    };
    connect(opener_, &Opener::started, banner_, &QWidget::hide);
    connect(opener_, &Opener::failed, this, [=](const Error& error) { say(error, true); });
    connect(opener_, &Opener::leftOut, banner_, &Banner::sayWithDetails);
    connect(banner_, &Banner::detailsWanted, opener_, &Opener::showLeftOut);
    connect(opener_, &Opener::studiesStarted, this, [this] { showPage(0); });
    connect(runs_, &RunCommands::failed, this, [=](const Error& error) { say(error, true); });
    connect(&risk_, &RiskSession::failed, this, [=](const Error& error) { say(error, true); });
    connect(runs_, &RunCommands::said, status_, &QLabel::setText);
    connect(runs_, &RunCommands::pageWanted, this,
            [this](QWidget* page) { showPage(pages_->indexOf(page)); });
    connect(runs_, &RunCommands::noted, this, [this](const QStringList& notes) {
        if (!notes.isEmpty()) {
            banner_->hide();
            opener_->reportNotes(notes);
        }
    });
    connect(exporter_, &Exporter::started, banner_, &QWidget::hide);
    connect(exporter_, &Exporter::failed, this, say);
    connect(exporter_, &Exporter::saved, this,
            [this](const QString& name) { status_->setText(tr("Saved %1").arg(name)); });
}

void MainWindow::addFileMenu() {
    QMenu* menu = menuBar()->addMenu(tr("&File"));
    menu->addAction(tr("&Open files…"), QKeySequence::Open, opener_, &Opener::chooseFiles);
    menu->addAction(tr("Open a &folder…"), tr("Ctrl+Shift+O"), opener_, &Opener::chooseFolder);
    QMenu* fromHub = menu->addMenu(tr("Open a &dataset from the hub"));
    for (const auto& reader : registry_.datasets) {
        if (const QString id = qString(reader->hubId()); !id.isEmpty()) {
            fromHub->addAction(qString(reader->name()), opener_,
                               [this, id] { opener_->openFromHub(id); });
        }
    }
    menu->addAction(tr("&Close the studies"), this, [this] {
        exporter_->beforeLosingAnswers([this] {
            opener_->stop();
            page_->closeStudies();
            runs_->auditPage()->forget();
        });
    });
    menu->addSeparator();
    QAction* view =
        menu->addAction(tr("&Export view…"), tr("Ctrl+E"), exporter_, &Exporter::exportView);
    QAction* tokens = menu->addAction(tr("Export &tokens…"), tr("Ctrl+Shift+E"), exporter_,
                                      &Exporter::exportTokens);
    menu->addAction(tr("&Save your questions…"), QKeySequence::Save, exporter_,
                    [this] { exporter_->saveQuestions(); });
    connect(&page_->conversation(), &Conversation::changed, this, [=, this] {
        view->setEnabled(page_->hasAnswer());
        tokens->setEnabled(page_->hasAnswer());
    });
    menu->addSeparator();
    menu->addAction(tr("&Quit"), tr("Ctrl+Q"), this, &QWidget::close);
}

void MainWindow::addModelMenu() {
    QMenu* menu = menuBar()->addMenu(tr("&Model"));
    menu->addAction(tr("&Choose a model…"), tr("Ctrl+M"), this, &MainWindow::chooseModel);
    menu->addAction(tr("&Protocol…"), this, &MainWindow::editProtocol);
    menu->addAction(tr("Token &detectors…"), runs_, &RunCommands::showDetectors);
    menu->addSeparator();
    menu->addAction(tr("&Type a question"), tr("Ctrl+L"), &page_->answerPanel(),
                    &AnswerPanel::focusQuestion);
    inspectActions_ << menu->actions().last();
    menu->addAction(tr("A&udit this answer"), tr("Ctrl+Shift+A"), runs_, &RunCommands::auditAnswer);
    menu->addAction(tr("&Stop answering"), Qt::Key_Escape, page_, &InspectPage::cancel);
    QAction* automatic =
        menu->addAction(tr("&Answer each case as it opens"), this, [this](bool on) {
            preferences_.answerOnOpening = on;
            page_->conversation().setAnswerOnOpening(on);
            savePreferences();
        });
    automatic->setCheckable(true);
    automatic->setChecked(preferences_.answerOnOpening);
}

void MainWindow::addViewMenu() {
    QMenu* menu = menuBar()->addMenu(tr("&View"));
    menu->addAction(tr("&Inspect"), tr("Ctrl+1"), this, [this] { showPage(0); });
    menu->addAction(tr("&Benchmark"), tr("Ctrl+2"), this, [this] { showPage(1); });
    menu->addAction(tr("&Risk"), tr("Ctrl+3"), this, [this] { showPage(2); });
    menu->addAction(tr("&Audit"), tr("Ctrl+4"), this, [this] { showPage(3); });
    menu->addSeparator();
    // A text box keeps the plain arrows for itself; with Alt they step from there too.
    menu->addAction(tr("&Next case or slice"), page_, [this] { page_->step(1); })
        ->setShortcuts({Qt::Key_Right, Qt::ALT | Qt::Key_Right});
    menu->addAction(tr("&Previous case or slice"), page_, [this] { page_->step(-1); })
        ->setShortcuts({Qt::Key_Left, Qt::ALT | Qt::Key_Left});
    menu->addAction(tr("&Search cases"), QKeySequence::Find, page_, &InspectPage::focusSearch);
    inspectActions_ << menu->actions().last(3);
    menu->addSeparator();

    hideIdentifiers_->setCheckable(true);
    hideIdentifiers_->setShortcut(tr("Ctrl+H"));
    hideIdentifiers_->setShortcutContext(Qt::ApplicationShortcut);
    hideIdentifiers_->setToolTip(tr(
        "Hide names, ids, dates and file names on this screen. Text burned into an image stays."));
    menu->addAction(hideIdentifiers_);
    connect(hideIdentifiers_, &QAction::toggled, this, [this](bool hidden) {
        preferences_.hideIdentifiers = hidden;
        banner_->hide();
        status_->clear();
        page_->setIdentifiersHidden(hidden);
        opener_->setIdentifiersHidden(hidden);
        runs_->setIdentifiersHidden(hidden);
        runs_->auditPage()->setIdentifiersHidden(hidden);
        savePreferences();
    });

    QMenu* themes = menu->addMenu(tr("&Theme"));
    auto* group = new QActionGroup(this);
    for (const auto& [name, theme] :
         {std::pair(tr("As the &system"), Theme::System), std::pair(tr("&Light"), Theme::Light),
          std::pair(tr("&Dark"), Theme::Dark)}) {
        QAction* action = group->addAction(themes->addAction(name, this, [this, theme] {
            preferences_.theme = theme;
            applyTheme();
            savePreferences();
        }));
        action->setCheckable(true);
        action->setChecked(theme == preferences_.theme);
    }
}

void MainWindow::addImageMenu() {
    QMenu* menu = menuBar()->addMenu(tr("&Image"));
    ImagePanel* panel = &page_->imagePanel();
    menu->addMenu(panel->windowMenu());
    menu->addAction(tr("Zoom &in"), panel, [panel] { panel->view().zoomBy(1.25); })
        ->setShortcuts({QKeySequence::ZoomIn, Qt::CTRL | Qt::Key_Equal});
    menu->addAction(tr("Zoom &out"), QKeySequence::ZoomOut, panel,
                    [panel] { panel->view().zoomBy(0.8); });
    menu->addAction(tr("What the &model sees"), tr("Ctrl+Shift+M"), panel,
                    &ImagePanel::toggleModelView);
    menu->addSeparator();
    menu->addActions(page_->imageActions());
    inspectActions_ << menu->menuAction();
}

void MainWindow::addHelpMenu() {
    QMenu* menu = menuBar()->addMenu(tr("&Help"));
    menu->addAction(tr("&About CEBaG Workbench"), this, [this] {
        present(new QMessageBox(
            QMessageBox::NoIcon, tr("About CEBaG Workbench"),
            tr("<h3>CEBaG Workbench %1</h3>"
               "<p>Shows when a vision-language model's answer is suspect. It is for research, and "
               "is not a medical device.</p>"
               "<p>The score is that of Asadi, Nedaee, O'Sullivan, Ashley and Adeli, "
               "“Deterministic Hallucination Detection in "
               "Medical VQA via Confidence-Evidence Bayesian Gain”, arXiv:2603.21693.</p>"
               "<p>Free software under the GNU General Public License, version 3 or later, with no "
               "warranty.</p>")
                .arg(QCoreApplication::applicationVersion()),
            QMessageBox::Close, this));
    });
}

void MainWindow::addBars() {
    QToolBar* bar = addToolBar(tr("Model"));
    bar->setMovable(false);
    bar->setContentsMargins(6, 0, 6, 0);
    setContextMenuPolicy(Qt::NoContextMenu);
    modelButton_->setAccessibleName(tr("Model"));
    runsOn_->setForegroundRole(QPalette::PlaceholderText);
    runsOn_->setContentsMargins(10, 0, 10, 0);
    runsOn_->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
    pageTabs_->setAccessibleName(tr("Pages"));
    pageTabs_->setDrawBase(false);
    pageTabs_->addTab(tr("Inspect"));
    pageTabs_->addTab(tr("Benchmark"));
    pageTabs_->addTab(tr("Risk"));
    pageTabs_->addTab(tr("Audit"));
    connect(pageTabs_, &QTabBar::currentChanged, this, &MainWindow::showPage);
    showTabs();
    bar->addWidget(pageTabs_);
    bar->addSeparator();
    bar->addWidget(modelButton_);
    bar->addWidget(runsOn_);
    auto* hide = new QCheckBox(tr("Hide identifiers"));
    hide->setToolTip(hideIdentifiers_->toolTip());
    connect(hide, &QCheckBox::toggled, hideIdentifiers_, &QAction::setChecked);
    connect(hideIdentifiers_, &QAction::toggled, hide, &QCheckBox::setChecked);
    bar->addWidget(hide);
    bar->addSeparator();
    bar->addWidget(protocolButton_);
    connect(modelButton_, &QPushButton::clicked, this, &MainWindow::chooseModel);
    connect(protocolButton_, &QPushButton::clicked, this, &MainWindow::editProtocol);

    auto* notice = new ElidedLabel;
    notice->setText(tr("For research use only. Not for diagnosis."));
    statusBar()->setContentsMargins(6, 0, 8, 0);
    status_->setAccessibleName(tr("Status"));
    progress_->setRange(0, progressSteps);
    progress_->setFixedWidth(180);
    cancelLoad_->setAccessibleName(tr("Cancel loading"));
    statusBar()->addWidget(notice, 1);
    auto* opening = new ElidedLabel;
    auto* stopOpening = new QPushButton(tr("Stop"));
    stopOpening->setAccessibleName(tr("Stop opening"));
    statusBar()->addPermanentWidget(opening);
    statusBar()->addPermanentWidget(stopOpening);
    stopOpening->setObjectName("stopOpening");
    stopOpening->hide();
    connect(stopOpening, &QPushButton::clicked, opener_, &Opener::stop);
    connect(opener_, &Opener::progressed, this, [=](const QString& doing) {
        opening->setText(doing);
        stopOpening->setVisible(!doing.isEmpty());
    });
    statusBar()->addPermanentWidget(status_);
    statusBar()->addPermanentWidget(progress_);
    statusBar()->addPermanentWidget(cancelLoad_);
    QWidget* running = runs_->makeProgress();
    statusBar()->addPermanentWidget(running);
    running->hide();
    connect(cancelLoad_, &QPushButton::clicked, &service_, &ModelService::cancelLoad);
}

void MainWindow::showPage(int index) {
    pageTabs_->setCurrentIndex(index);
    if (pages_->currentIndex() != index && !service_.isLoading()) {
        status_->clear();
    }
    pages_->setCurrentIndex(index);
    showTabs();
    for (QAction* action : inspectActions_) {
        action->setEnabled(pages_->currentWidget() == page_);
    }
}

void MainWindow::showTabs() const {
    // In a dark palette the style alone hardly sets the current one apart.
    const QPalette palette = QApplication::palette();
    for (int tab = 0; tab < pageTabs_->count(); ++tab) {
        const bool dim = isDark(palette) && tab != pageTabs_->currentIndex();
        pageTabs_->setTabTextColor(
            tab, palette.color(dim ? QPalette::PlaceholderText : QPalette::WindowText));
    }
}

void MainWindow::showModelState() {
    const std::optional<ModelInfo>& model = service_.model();
    QString label = model ? qString(model->label) : tr("none");
    modelButton_->setText(' ' + tr("Model: %1").arg(label.replace('&', "&&")) + ' ');
    runsOn_->setText(model ? qString(describe(model->options)) : QString());
    protocolButton_->setText(
        ' ' + tr("Protocol: %1").arg(qString(describe(preferences_.protocol))) + ' ');
    progress_->setVisible(service_.isLoading());
    cancelLoad_->setVisible(service_.isLoading());
    if (!service_.isLoading()) {
        status_->clear();
    }
}

void MainWindow::applyTheme() const {
    const QPalette palette = paletteOf(preferences_.theme);
    QApplication::setPalette(palette);
    QToolTip::setPalette(palette);
    showTabs();
}

void MainWindow::savePreferences() const {
    preferences_.write(preferencesFile_);
}

void MainWindow::open(const QStringList& paths) {
    opener_->open(paths);
}

void MainWindow::closeEvent(QCloseEvent* event) {
    if (exporter_->hasUnsavedAnswers()) {
        event->ignore();
        page_->cancel();
        exporter_->beforeLosingAnswers([this] { close(); });
    }
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    if (!localFilesIn(*event->mimeData()).isEmpty()) {
        // Never a move, after which a file manager would delete the original.
        event->setDropAction(Qt::CopyAction);
        event->accept();
    }
}

void MainWindow::dropEvent(QDropEvent* event) {
    event->setDropAction(Qt::CopyAction);
    event->accept();
    open(localFilesIn(*event->mimeData()));
}

void MainWindow::chooseModel() {
    auto* dialog = new ModelDialog(registry_, hub_, lastChoice_, this);
    connect(dialog, &QDialog::accepted, this, [this, dialog] {
        banner_->hide();
        lastChoice_ = dialog->choice();
        const bool inUse = service_.model() &&
                           lastChoice_.folderOrId == preferences_.model.folderOrId &&
                           lastChoice_.options == preferences_.model.options;
        if (inUse) {
            service_.cancelLoad();
        } else {
            exporter_->beforeLosingAnswers([this] { service_.load(lastChoice_); });
        }
    });
    present(dialog);
}

void MainWindow::editProtocol() {
    auto* dialog = new ProtocolDialog(preferences_.protocol, this);
    connect(dialog, &QDialog::accepted, this, [this, dialog] {
        if (dialog->protocol() == preferences_.protocol) {
            return;
        }
        exporter_->beforeLosingAnswers([this, protocol = dialog->protocol()] {
            preferences_.protocol = protocol;
            savePreferences();
            showModelState();
            page_->conversation().setProtocol(protocol);
        });
    });
    present(dialog);
}

} // namespace cebag::ui
