#include "ui/shell/main_window.h"

#include "ui/figures/convert.h"
#include "ui/inspect/answer_panel.h"
#include "ui/inspect/case_list.h"
#include "ui/inspect/image_panel.h"
#include "ui/inspect/inspect_page.h"
#include "ui/shell/model_dialog.h"
#include "ui/shell/opening.h"
#include "ui/shell/protocol_dialog.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/image_view.h"
#include "ui/widgets/labels.h"

#include <QActionGroup>
#include <QApplication>
#include <QBoxLayout>
#include <QDropEvent>
#include <QFileDialog>
#include <QMenuBar>
#include <QMessageBox>
#include <QMimeData>
#include <QProgressBar>
#include <QPushButton>
#include <QStatusBar>
#include <QStyleHints>
#include <QToolBar>
#include <QToolTip>

namespace cebag::ui {

namespace {

constexpr int progressSteps = 1000;

/// Dialogs open without an event loop of their own, so that nothing runs inside anything else.
void present(QDialog* dialog) {
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->open();
}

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
                       const Dataset& samples)
    : registry_(registry),
      hub_(hub),
      preferencesFile_(std::move(preferencesFile)),
      preferences_(Preferences::read(preferencesFile_)),
      lastChoice_(preferences_.model),
      images_(std::make_shared<ImageCache>()),
      service_(registry, hub, images_),
      banner_(new Banner),
      page_(new InspectPage(service_, images_)),
      modelButton_(new QPushButton),
      runsOn_(new ElidedLabel),
      protocolButton_(new QPushButton),
      status_(new ElidedLabel),
      progress_(new QProgressBar),
      cancelLoad_(new QPushButton(tr("Cancel"))) {
    setWindowTitle(tr("CEBaG Workbench"));
    setAcceptDrops(true);
    applyTheme();
    banner_->setObjectName("windowBanner");

    auto* centre = new QWidget;
    auto* layout = new QVBoxLayout(centre);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(banner_);
    layout->addWidget(page_, 1);
    setCentralWidget(centre);
    addFileMenu();
    addModelMenu();
    addViewMenu();
    addHelpMenu();
    addBars();

    connect(QGuiApplication::styleHints(), &QStyleHints::colorSchemeChanged, this,
            &MainWindow::applyTheme);
    connect(page_, &InspectPage::modelWanted, this, &MainWindow::chooseModel);
    connect(page_, &InspectPage::statusChanged, this, [this](const QString& status) {
        if (!service_.isLoading()) {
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

    page_->setProtocol(preferences_.protocol);
    page_->setAnswerOnOpening(preferences_.answerOnOpening);
    page_->addDataset(samples);
    showModelState();
}

MainWindow::~MainWindow() {
    // The page uses the service, which as a member would go first.
    delete page_;
}

void MainWindow::start() {
    if (preferences_.model.folderOrId.empty()) {
        chooseModel();
    } else {
        service_.load(preferences_.model);
    }
}

void MainWindow::addFileMenu() {
    QMenu* menu = menuBar()->addMenu(tr("&File"));
    menu->addAction(tr("&Open images…"), QKeySequence::Open, this, [this] { chooseFiles(false); });
    menu->addAction(tr("Open &dataset folder…"), tr("Ctrl+Shift+O"), this,
                    [this] { chooseFiles(true); });
    menu->addSeparator();
    QAction* view = menu->addAction(tr("&Export view…"), tr("Ctrl+E"), this, [this] {
        chooseExport(
            tr("Export the view"),
            {tr("PNG image (*.png)"), tr("SVG drawing (*.svg)"), tr("PDF document (*.pdf)")},
            viewExport);
    });
    QAction* tokens = menu->addAction(tr("Export &tokens…"), tr("Ctrl+Shift+E"), this, [this] {
        chooseExport(tr("Export the tokens"), {tr("CSV table (*.csv)")}, tokenExport);
    });
    connect(page_, &InspectPage::changed, this, [=, this] {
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
    menu->addSeparator();
    menu->addAction(tr("&Type a question"), tr("Ctrl+L"), &page_->answerPanel(),
                    &AnswerPanel::focusQuestion);
    menu->addAction(tr("&Stop answering"), Qt::Key_Escape, page_, &InspectPage::cancel);
    QAction* automatic =
        menu->addAction(tr("&Answer each case as it opens"), this, [this](bool on) {
            preferences_.answerOnOpening = on;
            page_->setAnswerOnOpening(on);
            savePreferences();
        });
    automatic->setCheckable(true);
    automatic->setChecked(preferences_.answerOnOpening);
}

void MainWindow::addViewMenu() {
    QMenu* menu = menuBar()->addMenu(tr("&View"));
    CaseList* list = &page_->list();
    // A text box keeps the plain arrows for itself; with Alt they step from there too.
    menu->addAction(tr("&Next case"), list, [list] { list->step(1); })
        ->setShortcuts({Qt::Key_Right, Qt::ALT | Qt::Key_Right});
    menu->addAction(tr("&Previous case"), list, [list] { list->step(-1); })
        ->setShortcuts({Qt::Key_Left, Qt::ALT | Qt::Key_Left});
    menu->addAction(tr("&Search cases"), QKeySequence::Find, list, &CaseList::focusSearch);
    menu->addSeparator();

    ImageView* view = &page_->imagePanel().view();
    menu->addAction(tr("Zoom &in"), view, [view] { view->zoomBy(1.25); })
        ->setShortcuts({QKeySequence::ZoomIn, Qt::CTRL | Qt::Key_Equal});
    menu->addAction(tr("Zoom &out"), QKeySequence::ZoomOut, view, [view] { view->zoomBy(0.8); });
    for (QAction* action :
         {menu->addAction(tr("In&vert"), Qt::Key_I, view, &ImageView::invert),
          menu->addAction(tr("&Reset image"), Qt::Key_Space, view, &ImageView::reset)}) {
        // Elsewhere these keys type, or press a button.
        action->setShortcutContext(Qt::WidgetShortcut);
        view->addAction(action);
        list->rows()->addAction(action);
    }
    menu->addAction(tr("&What the model sees"), tr("Ctrl+Shift+M"), &page_->imagePanel(),
                    &ImagePanel::toggleModelView);
    menu->addSeparator();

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
    bar->addWidget(modelButton_);
    bar->addWidget(runsOn_);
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
    statusBar()->addPermanentWidget(status_);
    statusBar()->addPermanentWidget(progress_);
    statusBar()->addPermanentWidget(cancelLoad_);
    connect(cancelLoad_, &QPushButton::clicked, &service_, &ModelService::cancelLoad);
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
}

void MainWindow::savePreferences() const {
    preferences_.write(preferencesFile_);
}

void MainWindow::open(const QStringList& paths) {
    banner_->hide();
    const auto read = [paths, registry = registry_] {
        std::vector<std::filesystem::path> native;
        for (const QString& path : paths) {
            native.push_back(QFileInfo(path).filesystemAbsoluteFilePath());
        }
        return openPaths(native, registry);
    };
    inBackground(this, read, [this](const Result<Opened>& result) {
        const Opened opened = result.ok() ? result.value() : Opened{.problems = {result.error()}};
        for (const Dataset& dataset : opened.datasets) {
            page_->addDataset(dataset);
        }
        page_->addImages(opened.images);
        if (!opened.problems.empty()) {
            banner_->say(opened.problems.front());
        }
    });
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

void MainWindow::chooseFiles(bool dataset) {
    auto* dialog =
        new QFileDialog(this, dataset ? tr("Open a dataset's folder") : tr("Open images"));
    dialog->setFileMode(dataset ? QFileDialog::Directory : QFileDialog::ExistingFiles);
    if (!dataset) {
        dialog->setNameFilters(
            {tr("Images (*.png *.jpg *.jpeg *.tif *.tiff)"), tr("All files (*)")});
    }
    connect(dialog, &QFileDialog::filesSelected, this, &MainWindow::open);
    present(dialog);
}

void MainWindow::chooseExport(const QString& title, const QStringList& filters,
                              WriteExport (*prepare)(const CaseSheet&, const QString&)) {
    const std::optional<CaseSheet> sheet = page_->sheet();
    if (!sheet) {
        return;
    }
    auto* dialog = new QFileDialog(this, title);
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->setNameFilters(filters);
    const auto useEndingOf = [dialog](const QString& filter) {
        dialog->setDefaultSuffix(filter.right(4).left(3));
    };
    useEndingOf(filters.front());
    // Not the image's name, which may be a patient's.
    dialog->selectFile("cebag." + dialog->defaultSuffix());
    connect(dialog, &QFileDialog::filterSelected, dialog, useEndingOf);
    connect(dialog, &QFileDialog::fileSelected, this,
            [=, this, sheet = *sheet](const QString& file) {
                banner_->hide();
                const auto write = [write = prepare(sheet, file), file] {
                    write();
                    return file;
                };
                inBackground(this, write, [this](const Result<QString>& written) {
                    if (written.ok()) {
                        status_->setText(tr("Saved %1").arg(QFileInfo(written.value()).fileName()));
                    } else {
                        banner_->say(written.error());
                    }
                });
            });
    present(dialog);
}

void MainWindow::chooseModel() {
    auto* dialog = new ModelDialog(registry_, hub_, lastChoice_, this);
    connect(dialog, &QDialog::accepted, this, [this, dialog] {
        banner_->hide();
        lastChoice_ = dialog->choice();
        service_.load(lastChoice_);
    });
    present(dialog);
}

void MainWindow::editProtocol() {
    auto* dialog = new ProtocolDialog(preferences_.protocol, this);
    connect(dialog, &QDialog::accepted, this, [this, dialog] {
        preferences_.protocol = dialog->protocol();
        savePreferences();
        showModelState();
        page_->setProtocol(preferences_.protocol);
    });
    present(dialog);
}

} // namespace cebag::ui
