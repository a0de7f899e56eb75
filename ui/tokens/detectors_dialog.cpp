#include "ui/tokens/detectors_dialog.h"

#include "core/report/wording.h"
#include "ui/benchmark/run_box.h"
#include "ui/benchmark/run_shelf.h"
#include "ui/session/model_service.h"
#include "ui/session/progress.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/dialogs.h"
#include "ui/widgets/fields.h"
#include "ui/widgets/labels.h"

#include <QComboBox>
#include <QFormLayout>
#include <QGroupBox>
#include <QHeaderView>
#include <QMessageBox>
#include <QProgressBar>
#include <QPushButton>
#include <QTableWidget>

namespace cebag::ui {

DetectorsDialog::DetectorsDialog(DetectorSession& session, RunShelf& shelf,
                                 const ModelService& service, QWidget* parent)
    : QDialog(parent),
      session_(&session),
      shelf_(&shelf),
      service_(&service),
      table_(new QTableWidget(0, 4)),
      about_(plainLabel({}, QPalette::PlaceholderText)),
      save_(new QPushButton(tr("Save a copy…"))),
      delete_(new QPushButton(tr("Delete…"))),
      form_(new QFormLayout),
      detector_(new QComboBox),
      runs_(runBoxOf(shelf, tr("Run to learn from"))),
      spans_(pathEdit(tr("Choose a table of labelled spans"), false)),
      outlook_(plainLabel()),
      progress_(new QProgressBar),
      train_(new QPushButton),
      error_(new Banner) {
    setWindowTitle(tr("Token detectors"));
    auto* layout = new QVBoxLayout(this);
    layout->addWidget(makeList(), 1);
    layout->addWidget(makeTraining());
    layout->addWidget(error_);
    layout->addWidget(buttonsFor(this, QDialogButtonBox::Close));
    error_->hide();
    for (QPushButton* button : findChildren<QPushButton*>()) {
        button->setAutoDefault(false);
    }
    resize(48 * fontMetrics().height(), 34 * fontMetrics().height());
    // Queued, since a tick in the table may be what changed them.
    connect(session_, &DetectorSession::keptChanged, this, &DetectorsDialog::showKept,
            Qt::QueuedConnection);
    connect(session_, &DetectorSession::progressed, this, &DetectorsDialog::showTraining);
    connect(session_, &DetectorSession::taught, this, [this](const QString& sentence) {
        outcome_ = sentence;
        showTraining();
    });
    connect(shelf_, &RunShelf::changed, this, &DetectorsDialog::showTraining);
    showKept();
    showTraining();
}

QWidget* DetectorsDialog::makeList() {
    table_->setAccessibleName(tr("Trained detectors"));
    styleRows(*table_);
    table_->setSelectionMode(QAbstractItemView::SingleSelection);
    table_->setHorizontalHeaderLabels(
        {tr("In use"), tr("Model"), tr("Learnt from"), tr("AUC, out of fold")});
    table_->horizontalHeader()->setDefaultAlignment(Qt::AlignLeft | Qt::AlignVCenter);
    table_->horizontalHeader()->setSectionResizeMode(QHeaderView::ResizeToContents);
    table_->horizontalHeader()->setSectionResizeMode(1, QHeaderView::Stretch);
    about_->setText(
        tr("With its own model, a ticked one adds a row of marks to Inspect, or a guided "
           "answer. A ticked span detector takes the place of the built-in one."));
    auto* open = new QPushButton(tr("Open…"));
    auto* row = new QHBoxLayout;
    row->addWidget(about_, 1);
    for (QPushButton* button : {open, save_, delete_}) {
        row->addWidget(button, 0, Qt::AlignTop);
    }
    auto* group = new QGroupBox(tr("Trained on this machine, or opened here"));
    auto* column = new QVBoxLayout(group);
    column->addWidget(table_, 1);
    column->addLayout(row);

    connect(table_, &QTableWidget::itemChanged, this, [this](const QTableWidgetItem* item) {
        session_->use(static_cast<std::size_t>(item->row()), item->checkState() == Qt::Checked);
    });
    connect(open, &QPushButton::clicked, this, [this] {
        auto* dialog =
            new FileDialog(this, tr("Open a trained detector"), QFileDialog::ExistingFile);
        connect(dialog, &QFileDialog::fileSelected, this, [this](const QString& file) {
            error_->hide();
            session_->open(QFileInfo(file).filesystemAbsoluteFilePath());
        });
        present(dialog);
    });
    connect(save_, &QPushButton::clicked, this, [this] {
        Q_EMIT saveWanted(
            session_->kept().at(static_cast<std::size_t>(table_->currentRow())).trained);
    });
    connect(delete_, &QPushButton::clicked, this, &DetectorsDialog::confirmDeleting);
    return group;
}

void DetectorsDialog::confirmDeleting() {
    auto* box = new QMessageBox(QMessageBox::Question, tr("Delete the detector"),
                                tr("It can only be had again by training it, or from a copy."),
                                QMessageBox::Cancel, this);
    const QPushButton* agree = box->addButton(tr("Delete it"), QMessageBox::DestructiveRole);
    const auto file = session_->kept().at(static_cast<std::size_t>(table_->currentRow())).file;
    connect(agree, &QPushButton::clicked, this, [this, file] {
        const auto& kept = session_->kept();
        if (const auto found = std::ranges::find(kept, file, &DetectorSession::Kept::file);
            found != kept.end()) {
            session_->remove(static_cast<std::size_t>(found - kept.begin()));
        }
    });
    present(box);
}

QWidget* DetectorsDialog::makeTraining() {
    const Registry& registry = session_->supplies().registry;
    for (const std::string& name : teachable(registry)) {
        detector_->addItem(qString(titleOf(Trained{name}, registry)), qString(name));
    }
    detector_->setCurrentIndex(1);
    detector_->setAccessibleName(tr("Detector to train"));
    spans_->setAccessibleName(tr("Labelled spans"));
    spans_->setPlaceholderText(
        tr("A table of evidence, answer and spans, or RAGTruth's response.jsonl"));
    outlook_->setAccessibleName(tr("State of the training"));
    outlook_->setMinimumHeight(3 * fontMetrics().lineSpacing());
    outlook_->setAlignment(Qt::AlignTop);
    progress_->setAccessibleName(tr("Progress of the training"));
    form_->addRow(tr("Detector"), detector_);
    form_->addRow(tr("From the run"), runs_);
    form_->addRow(tr("From the table"), spans_);
    auto* row = new QHBoxLayout;
    row->addWidget(progress_, 1);
    row->addWidget(train_, 0, Qt::AlignRight);
    auto* group = new QGroupBox(tr("Train another"));
    auto* column = new QVBoxLayout(group);
    column->addLayout(form_);
    column->addWidget(outlook_);
    column->addLayout(row);

    const auto follow = [this] {
        outcome_.clear();
        showTraining();
    };
    connect(detector_, &QComboBox::currentIndexChanged, this, follow);
    connect(runs_, &QComboBox::currentIndexChanged, this, follow, Qt::QueuedConnection);
    connect(spans_, &QLineEdit::textChanged, this, follow);
    connect(train_, &QPushButton::clicked, this, [this] {
        error_->hide();
        outcome_.clear();
        const std::optional<ModelInfo>& loaded = service_->model();
        session_->activity().isEmpty()
            ? session_->train(lesson(), downloads(), loaded ? loaded->options : engine::Options())
            : session_->cancel();
    });
    return group;
}

void DetectorsDialog::select(const RunPointer& run) {
    if (const int row = shelf_->rowOf(run); row >= 0 && session_->activity().isEmpty()) {
        runs_->setCurrentIndex(row);
    }
}

void DetectorsDialog::showError(const Error& error) {
    error_->say(error);
}

Lesson DetectorsDialog::lesson() const {
    Lesson chosen{detector_->currentData().toString().toStdString()};
    if (chosen.detector == spanDetector) {
        chosen.source = spans_->text().trimmed().toStdString();
    } else if (const RunPointer run = shelf_->at(runs_->currentIndex())) {
        chosen.source = run->path;
    }
    return chosen;
}

std::vector<std::string> DetectorsDialog::downloads() const {
    return lesson().detector == spanDetector
               ? toBeFetched({usualNliModel, usualReader}, session_->supplies().hub)
               : std::vector<std::string>();
}

QString DetectorsDialog::obstacle() const {
    const Lesson chosen = lesson();
    if (chosen.detector == spanDetector) {
        return chosen.source.empty() ? tr("Choose the table to learn from.") : QString();
    }
    const RunPointer run = shelf_->at(runs_->currentIndex());
    if (!run || !run->report) {
        return tr("It learns from a run. Make one with Run > New benchmark, or open one.");
    }
    if (chosen.detector != reweighGuide && run->report->find(chosen.detector) == nullptr) {
        return tr("This run has no traces for %1. Add it with Run > Add detectors or labels.")
            .arg(detector_->currentText());
    }
    return {};
}

void DetectorsDialog::showKept() {
    const QSignalBlocker quiet(table_);
    const std::vector<DetectorSession::Kept>& all = session_->kept();
    const bool grown = std::cmp_greater(all.size(), table_->rowCount());
    table_->setRowCount(static_cast<int>(all.size()));
    for (int row = 0; const DetectorSession::Kept& kept : all) {
        const Trained& trained = *kept.trained;
        const QString auc =
            trained.detector == spanDetector ? tr("%1 of words") : tr("%1 of answers");
        for (int column = 0;
             const QString& text :
             {qString(titleOf(trained, session_->supplies().registry)), qString(trained.model),
              qString(trained.dataset + ", " + counted(trained.cases, "answer")),
              trained.auc ? auc.arg(formatNumber(*trained.auc, 3)) : QString()}) {
            auto* item = new QTableWidgetItem(text);
            item->setToolTip(literally(qString(trained.labels)));
            table_->setItem(row, column++, item);
        }
        table_->item(row++, 0)->setCheckState(kept.inUse ? Qt::Checked : Qt::Unchecked);
    }
    if (grown || table_->currentRow() < 0) {
        table_->setCurrentCell(table_->rowCount() - 1, 0);
    }
    save_->setEnabled(!all.empty());
    delete_->setEnabled(!all.empty());
}

void DetectorsDialog::showTraining() {
    const std::string name = lesson().detector;
    const bool busy = !session_->activity().isEmpty();
    form_->setRowVisible(runs_, name != spanDetector);
    form_->setRowVisible(spans_, name == spanDetector);
    for (QWidget* field : std::initializer_list<QWidget*>{detector_, runs_, spans_}) {
        field->setEnabled(!busy);
    }
    QStringList sentences;
    if (name == reweighGuide) {
        sentences << tr("Learns how much evidence an image usually gives for each token, by "
                        "answering the run's questions again. It needs no labels.");
    } else if (name == spanDetector) {
        sentences << tr(
            "Its features take some seconds for each answer. They are kept, so training "
            "that is cancelled goes on from where it was.");
    } else if (const auto info = session_->supplies().registry.findDetector(name)) {
        sentences << qString(info->summary);
    }
    for (const std::string& model : downloads()) {
        sentences << downloadNotice(model, session_->supplies().hub);
    }
    const QString idle = outcome_.isEmpty() ? (sentences << obstacle()).join(' ') : outcome_;
    outlook_->setText(busy ? session_->activity() + "…" : idle);
    progress_->setVisible(busy);
    progress_->setValue(qFloor(session_->share() * progress_->maximum()));
    const QString start = downloads().empty() ? tr("Train") : tr("Download and train");
    train_->setText(busy ? tr("Cancel training") : start);
    train_->setEnabled(busy || obstacle().isEmpty());
}

} // namespace cebag::ui
