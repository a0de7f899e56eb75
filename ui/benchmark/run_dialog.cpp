#include "ui/benchmark/run_dialog.h"

#include "ui/figures/convert.h"
#include "ui/inspect/case_entry.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/dialogs.h"
#include "ui/widgets/fields.h"
#include "ui/widgets/labels.h"

#include <QBoxLayout>
#include <QGroupBox>
#include <QHeaderView>
#include <QListWidget>
#include <QMenu>
#include <QPushButton>
#include <QSpinBox>
#include <QTableWidget>

namespace cebag::ui {

namespace {

/// In the order of the table's columns.
constexpr std::array modes{Mode::All, Mode::Open, Mode::Closed};
constexpr int nameColumn = 1 + modes.size();

} // namespace

MethodsDialog::MethodsDialog(const Registry& registry, const hub::Settings& hub, const Run* earlier,
                             QWidget* parent)
    : QDialog(parent),
      panel_(new MethodsPanel(registry, hub, earlier)),
      outlook_(plainLabel()),
      buttons_(buttonsFor(this, QDialogButtonBox::Ok | QDialogButtonBox::Cancel)) {
    setWindowTitle(tr("Add detectors or labels"));
    outlook_->setAccessibleName(tr("Outlook"));
    outlook_->setMinimumHeight(3 * fontMetrics().lineSpacing());
    outlook_->setAlignment(Qt::AlignTop);
    auto* layout = new QVBoxLayout(this);
    layout->addWidget(panel_);
    layout->addWidget(outlook_);
    layout->addWidget(buttons_);
    setMinimumWidth(68 * fontMetrics().height());
    connect(panel_, &MethodsPanel::changed, this, &MethodsDialog::showOutlook);
    showOutlook();
}

void MethodsDialog::showOutlook() {
    const QString wrong = fault();
    outlook_->setText(wrong.isEmpty() ? panel_->outlook() : wrong);
    QPushButton* run = buttons_->button(QDialogButtonBox::Ok);
    run->setText(panel_->downloads().empty() ? tr("Run") : tr("Download and run"));
    run->setEnabled(wrong.isEmpty());
}

RunDialog::RunDialog(const Context& context, const QList<OpenDataset>& datasets, QWidget* parent)
    : MethodsDialog(context.registry, context.hub, nullptr, parent),
      folder_(context.folder),
      models_(new QListWidget),
      parts_(new QTableWidget(0, 2 + modes.size())),
      limit_(limitBox(1'000'000)) {
    setWindowTitle(tr("New benchmark"));
    common_.options = engine::resolve({});
    common_.protocol = context.protocol;
    auto* top = new QHBoxLayout;
    top->addWidget(makeModels(context), 2);
    top->addWidget(makeDatasets(context.openers), 3);
    qobject_cast<QBoxLayout*>(layout())->insertLayout(0, top, 1);

    QPushButton* save = buttons().addButton(tr("Save as a grid…"), QDialogButtonBox::ResetRole);
    save->setToolTip(tr("For 'cebag evaluate --grid'. The file holds the datasets' paths."));
    connect(save, &QPushButton::clicked, this, &RunDialog::saveWanted);
    QPushButton* where =
        buttons().addButton(tr("Folder for the runs…"), QDialogButtonBox::ResetRole);
    where->setToolTip(literally(QFileInfo(folder_).filePath()));
    connect(where, &QPushButton::clicked, this, [this, where] {
        auto* dialog =
            new FileDialog(this, tr("Choose where to keep the runs"), QFileDialog::Directory);
        connect(dialog, &QFileDialog::fileSelected, this, [this, where](const QString& chosen) {
            folder_ = QFileInfo(chosen).filesystemAbsoluteFilePath();
            where->setToolTip(literally(chosen));
        });
        present(dialog);
    });
    connect(&panel(), &MethodsPanel::changed, save,
            [this, save] { save->setEnabled(fault().isEmpty()); });
    for (const OpenDataset& dataset : datasets) {
        addDataset(dataset);
    }
    connect(models_, &QListWidget::itemChanged, this, &RunDialog::showWorkload);
    connect(parts_, &QTableWidget::itemChanged, this, &RunDialog::showWorkload);
    connect(limit_, &QSpinBox::valueChanged, this, &RunDialog::showWorkload);
    showWorkload();
}

QListWidgetItem* RunDialog::addModel(int row, const std::string& model, const std::string& label) {
    auto* item = new QListWidgetItem(qString(label));
    item->setData(Qt::UserRole, qString(model));
    item->setCheckState(Qt::Unchecked);
    models_->insertItem(row, item);
    return item;
}

void RunDialog::setLoadedModel(const ModelInfo& loaded) {
    common_.options = loaded.options;
    qDeleteAll(models_->findItems(qString(loaded.label), Qt::MatchExactly));
    addModel(0, locationOf(loaded.source), loaded.label)->setCheckState(Qt::Checked);
}

QWidget* RunDialog::makeModels(const Context& context) {
    models_->setAccessibleName(tr("Models"));
    models_->setWordWrap(true);
    for (const UsableModel& model : usableCachedModels(context.registry, context.hub)) {
        addModel(models_->count(), model.id, labelOf(model.id, *model.family));
    }
    auto* group = new QGroupBox(
        tr("Models, with the protocol “%1”").arg(qString(describe(common_.protocol))));
    (new QVBoxLayout(group))->addWidget(models_);
    return group;
}

QWidget* RunDialog::makeDatasets(const QList<QAction*>& openers) {
    parts_->setAccessibleName(tr("Datasets"));
    styleRows(*parts_);
    parts_->setSelectionMode(QAbstractItemView::NoSelection);
    parts_->setEditTriggers(QAbstractItemView::AllEditTriggers);
    parts_->setHorizontalHeaderLabels(
        {tr("Dataset"), tr("All"), tr("Open-ended"), tr("Closed"), tr("Name in figures")});
    parts_->horizontalHeader()->setDefaultAlignment(Qt::AlignLeft | Qt::AlignVCenter);
    parts_->horizontalHeader()->setSectionResizeMode(QHeaderView::ResizeToContents);
    parts_->horizontalHeader()->setSectionResizeMode(0, QHeaderView::Stretch);

    auto* tools = new QHBoxLayout;
    auto* add = new QPushButton(tr("Add a dataset"));
    add->setAutoDefault(false);
    add->setMenu(new QMenu(add));
    add->menu()->addActions(openers);
    tools->addWidget(add);
    tools->addStretch();
    tools->addWidget(limit_);
    auto* group = new QGroupBox(tr("Cases"));
    auto* layout = new QVBoxLayout(group);
    layout->addWidget(parts_);
    layout->addLayout(tools);
    return group;
}

void RunDialog::addDataset(const OpenDataset& dataset) {
    std::map<std::pair<std::string, std::string>, std::array<WorkCount, modes.size()>> splits;
    for (const Case& item : dataset.cases->cases) {
        auto& tallies = splits[{item.split, item.language}];
        tallies[0].add(item);
        if (item.closed) {
            tallies.at(*item.closed ? 2 : 1).add(item);
        }
    }
    const QSignalBlocker quiet(parts_);
    for (int cell = 0; cell < parts_->rowCount() * 3; ++cell) {
        parts_->item(cell / 3, 1 + cell % 3)->setCheckState(Qt::Unchecked);
    }
    const int first = parts_->rowCount();
    int usual = first;
    const bool published = isPublic(*dataset.cases);
    parts_->setColumnHidden(nameColumn,
                            published && (first == 0 || parts_->isColumnHidden(nameColumn)));
    for (const auto& [key, tallies] : splits) {
        const int row = parts_->rowCount();
        parts_->insertRow(row);
        parts_->setItem(row, 0,
                        new QTableWidgetItem(collectionOf(dataset.title, key.first, key.second)));
        parts_->item(row, 0)->setFlags(Qt::ItemIsEnabled);
        // A table's own name may be a patient's, so figures never get it unasked.
        parts_->setItem(row, nameColumn,
                        new QTableWidgetItem(published ? QString() : ownTableName));
        parts_->item(row, nameColumn)
            ->setFlags(published ? Qt::NoItemFlags : Qt::ItemIsEnabled | Qt::ItemIsEditable);
        std::array<Part, 3>& parts = rows_.emplace_back();
        for (std::size_t mode = 0; mode < modes.size(); ++mode) {
            Part& part = parts.at(mode) = {dataset, tallies.at(mode).workload()};
            part.dataset.choice.selection = {key.first, modes.at(mode), key.second};
            auto* item = new QTableWidgetItem(QString::number(part.work.cases));
            item->setFlags(part.work.cases > 0 ? Qt::ItemIsEnabled | Qt::ItemIsUserCheckable
                                               : Qt::NoItemFlags);
            item->setCheckState(Qt::Unchecked);
            parts_->setItem(row, 1 + static_cast<int>(mode), item);
        }
        // Cases with no split beside others with one cannot be chosen on their own.
        parts_->setRowHidden(row, key.first.empty() && splits.size() > 1);
        usual = key.first == "test" && key.second != "zh" ? row : usual;
    }
    if (!splits.empty()) {
        parts_->item(usual, 1)->setCheckState(Qt::Checked);
        parts_->scrollToItem(parts_->item(usual, 1));
    }
    showWorkload();
}

std::vector<std::string> RunDialog::models() const {
    std::vector<std::string> chosen;
    for (int row = 0; row < models_->count(); ++row) {
        if (models_->item(row)->checkState() == Qt::Checked) {
            chosen.push_back(models_->item(row)->data(Qt::UserRole).toString().toStdString());
        }
    }
    return chosen;
}

std::vector<RunDialog::Part> RunDialog::ticked() const {
    std::vector<Part> chosen;
    for (int cell = 0; cell < parts_->rowCount() * 3; ++cell) {
        if (parts_->item(cell / 3, 1 + cell % 3)->checkState() == Qt::Checked) {
            Part& part = chosen.emplace_back(rows_.at(cell / 3).at(cell % 3));
            part.dataset.choice.name =
                parts_->item(cell / 3, nameColumn)->text().trimmed().toStdString();
            if (limit_->value() > 0) {
                part.dataset.choice.limit = limit_->value();
            }
        }
    }
    return chosen;
}

void RunDialog::showWorkload() {
    Workload all;
    Offer offer;
    const std::size_t count = models().size();
    for (const Part& part : ticked()) {
        const std::size_t cases = std::min<std::size_t>(
            part.work.cases, part.dataset.choice.limit.value_or(std::numeric_limits<int>::max()));
        offer.passages = offer.passages && offerOf(TextSpec(), *part.dataset.cases).passages;
        const auto share = [&](std::size_t whole) {
            return count * ((whole * cases + part.work.cases - 1) / part.work.cases);
        };
        all = {all.cases + count * cases, all.open + share(part.work.open),
               all.images + share(part.work.images)};
    }
    panel().setWorkload(all);
    panel().setModels(models(), offer, common_.protocol.maxNewTokens);
}

QString RunDialog::fault() const {
    if (models().empty()) {
        return models_->count() > 0 ? tr("Tick a model.")
                                    : tr("First choose a model, in the Model menu.");
    }
    if (ticked().empty()) {
        return rows_.empty() ? tr("Add a dataset: a published one, or your own table of questions "
                                  "and references.")
                             : tr("Tick the cases to run.");
    }
    return MethodsDialog::fault();
}

Grid RunDialog::grid() const {
    Grid grid{models(), {}, common_};
    grid.common.methods = panel().methods();
    for (const Part& part : ticked()) {
        grid.datasets.push_back(part.dataset.choice);
    }
    return grid;
}

std::vector<std::shared_ptr<const Dataset>> RunDialog::datasets() const {
    std::vector<std::shared_ptr<const Dataset>> read;
    for (const Part& part : ticked()) {
        read.push_back(part.dataset.cases);
    }
    return read;
}

} // namespace cebag::ui
