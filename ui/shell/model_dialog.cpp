#include "ui/shell/model_dialog.h"

#include "core/domain/bytes.h"
#include "core/inference/demands.h"
#include "ui/figures/convert.h"
#include "ui/widgets/dialogs.h"
#include "ui/widgets/fields.h"
#include "ui/widgets/labels.h"

#include <QComboBox>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QHeaderView>
#include <QLineEdit>
#include <QMessageBox>
#include <QPushButton>
#include <QSpinBox>
#include <QTreeWidget>

namespace cebag::ui {

namespace {

constexpr int idRole = Qt::UserRole;

QTreeWidgetItem* addGroup(QTreeWidget& list, const QString& title) {
    auto* group = new QTreeWidgetItem(&list, {title});
    QFont bold = list.font();
    bold.setBold(true);
    group->setFont(0, bold);
    group->setFlags(Qt::ItemIsEnabled);
    group->setFirstColumnSpanned(true);
    group->setExpanded(true);
    return group;
}

void addModel(QTreeWidgetItem* group, const std::string& id, const QStringList& columns) {
    auto* item = new QTreeWidgetItem(group, columns);
    item->setData(0, idRole, qString(id));
    item->setTextAlignment(1, Qt::AlignRight | Qt::AlignVCenter);
}

} // namespace

ModelDialog::ModelDialog(Registry registry, hub::Settings hub, const ModelChoice& current,
                         QWidget* parent)
    : QDialog(parent),
      registry_(std::move(registry)),
      hub_(std::move(hub)),
      list_(new QTreeWidget),
      name_(pathEdit(tr("Choose a model's folder"), true)),
      adapter_(pathEdit(tr("Choose an adapter's folder"), true)),
      token_(tokenEdit(hub_.token.empty())),
      device_(new QComboBox),
      precision_(new QComboBox),
      threads_(new QSpinBox),
      explanation_(plainLabel()),
      memory_(plainLabel()),
      go_(new QPushButton) {
    setWindowTitle(tr("Choose a model"));
    listModels();
    memory_->setAccessibleName(tr("Memory"));
    for (QLabel* label : {explanation_, memory_}) {
        label->setAlignment(Qt::AlignTop);
        label->setMinimumHeight(3 * fontMetrics().lineSpacing());
    }
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    buttons->addButton(go_, QDialogButtonBox::AcceptRole);

    auto* layout = new QVBoxLayout(this);
    layout->addWidget(
        plainLabel(tr("Models run on this machine. Your images and questions never leave it.")));
    layout->addWidget(list_, 1);
    layout->addLayout(makeForm());
    layout->addWidget(memory_);
    layout->addWidget(explanation_);
    layout->addWidget(buttons);
    go_->setDefault(true);

    connect(list_, &QTreeWidget::itemSelectionChanged, this, [this] {
        if (!list_->selectedItems().isEmpty()) {
            name_->setText(list_->selectedItems().front()->data(0, idRole).toString());
        }
    });
    for (const QLineEdit* field : {name_, adapter_}) {
        connect(field, &QLineEdit::textChanged, this, &ModelDialog::explainChoice);
    }
    for (const QComboBox* box : {device_, precision_}) {
        connect(box, &QComboBox::currentIndexChanged, this, &ModelDialog::weighChoice);
    }
    connect(buttons, &QDialogButtonBox::accepted, this, &ModelDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);

    precision_->setCurrentIndex(static_cast<int>(current.options.precision));
    threads_->setValue(current.options.threads);
    device_->setCurrentIndex(std::max(0, device_->findData(qString(current.options.device))));
    const ModelParts parts =
        partsOf(current.folderOrId.empty() ? starterModel : current.folderOrId);
    adapter_->setText(qString(parts.adapter));
    name_->setText(qString(parts.base));
    resize(700, 600);
}

void ModelDialog::listModels() {
    list_->setAccessibleName(tr("Models"));
    list_->setHeaderLabels({tr("Model"), tr("Size"), tr("Status")});
    list_->setRootIsDecorated(false);
    list_->setItemsExpandable(false);
    list_->header()->setStretchLastSection(false);
    list_->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
    list_->header()->setSectionResizeMode(0, QHeaderView::Stretch);

    QTreeWidgetItem* medical = addGroup(*list_, tr("The paper's medical models"));
    QTreeWidgetItem* small = addGroup(*list_, tr("Small general models, to try the workbench"));
    for (const CatalogueEntry& entry : catalogue()) {
        const ModelFamily* family = registry_.findFamily(entry.architecture);
        QString status = entry.gated ? tr("Needs a token") : tr("Not downloaded");
        if (hub::findCached(hub_, entry.id)) {
            status = tr("On this machine");
        }
        addModel(entry.inPaper ? medical : small, entry.id,
                 {qString(family ? labelOf(entry.title, *family) : entry.title),
                  qString(formatBytes(entry.bytes)) + "  ", status});
    }
    QTreeWidgetItem* others = nullptr;
    for (const UsableModel& model : usableCachedModels(registry_, hub_)) {
        if (!findInCatalogue(model.id)) {
            others = others ? others : addGroup(*list_, tr("Other downloaded models"));
            addModel(others, model.id,
                     {qString(labelOf(model.id, *model.family)), {}, tr("On this machine")});
        }
    }
}

QLayout* ModelDialog::makeForm() {
    name_->setAccessibleName(tr("Hub id or folder"));
    adapter_->setAccessibleName(tr("Adapter"));
    adapter_->setPlaceholderText(tr("None, or the folder of your own LoRA adapter for this model"));
    device_->setAccessibleName(tr("Device"));
    device_->addItem(tr("Automatic"), "auto");
    device_->addItem(tr("The processor"), "cpu");
    QStringList gpus;
    for (const std::string& gpu : engine::gpus()) {
        device_->addItem(tr("GPU %1").arg(gpus.size()), qString(gpu));
        gpus << qString(gpu);
    }
    if (gpus.size() > 1) {
        device_->addItem(tr("All %1 GPUs, for benchmarks").arg(gpus.size()), gpus.join(','));
    }
    // In the order of engine::Precision.
    precision_->addItems({tr("Automatic"), tr("float32: exact, twice the memory"), tr("bfloat16"),
                          tr("int8: smaller and faster, less exact")});
    precision_->setAccessibleName(tr("Precision"));
    threads_->setRange(0, 1024);
    threads_->setSpecialValueText(tr("One a core"));

    auto* form = new QFormLayout;
    form->addRow(tr("Hub id or &folder"), name_);
    form->addRow(tr("&Adapter"), adapter_);
    form->addRow(tr("Hub &token"), token_);
    form->addRow(tr("&Device"), device_);
    form->addRow(tr("&Precision"), precision_);
    form->addRow(tr("T&hreads"), threads_);
    return form;
}

std::string ModelDialog::name() const {
    return withAdapter(name_->text().trimmed().toStdString(),
                       adapter_->text().trimmed().toStdString());
}

engine::Options ModelDialog::options() const {
    return {static_cast<engine::Precision>(precision_->currentIndex()),
            device_->currentData().toString().toStdString(), threads_->value()};
}

bool ModelDialog::needsDownload() const {
    return !isOnThisMachine(name(), hub_) && couldBeOnHub(baseOf(name()));
}

void ModelDialog::weighChoice() {
    const auto weigh = [model = name(), chosen = options(), registry = registry_, hub = hub_] {
        const CatalogueEntry* entry = findInCatalogue(baseOf(model));
        const bool here = isOnThisMachine(model, hub);
        if (!here && !entry) {
            return QString();
        }
        const ModelSource source = here ? locateModel(model, hub) : ModelSource();
        const engine::Options options =
            here ? resolvedFor(source, registry, chosen) : resolvedFor(*entry, chosen);
        const Demand demand =
            here ? demandOf(source, registry, options) : demandOf(*entry, options);
        requireRoom(demand, options);
        return tr("It needs %1.").arg(qString(describe(demand, options)));
    };
    inBackground(this, weigh, [this, request = weighing_.next()](const Result<QString>& text) {
        if (weighing_.is(request)) {
            memory_->setText(text.ok() ? text.value() : qString(text.error().what()));
        }
    });
}

QString ModelDialog::hubHost() const {
    return QUrl(qString(hub_.endpoint)).host();
}

void ModelDialog::explainChoice() {
    weighChoice();
    const std::string base = baseOf(name());
    const QSignalBlocker quiet(list_);
    list_->clearSelection();
    for (QTreeWidgetItemIterator item(list_, QTreeWidgetItemIterator::Selectable); *item; ++item) {
        if ((*item)->data(0, idRole) == qString(base)) {
            list_->setCurrentItem(*item);
        }
    }
    list_->viewport()->update();

    const CatalogueEntry* entry = findInCatalogue(base);
    const ModelFamily* family = entry ? registry_.findFamily(entry->architecture) : nullptr;
    const bool usable = !base.empty();
    go_->setEnabled(usable);
    go_->setText(usable && needsDownload() ? tr("Download and load") : tr("Load"));
    token_->setEnabled(usable && needsDownload());

    QStringList sentences;
    if (entry && needsDownload()) {
        sentences << tr("%1 will be downloaded from %2, once, into %3.")
                         .arg(qString(formatBytes(entry->bytes)), hubHost(),
                              qString(hub_.cache.string()));
    } else if (needsDownload()) {
        sentences << tr("This is neither a folder nor a downloaded model.");
    }
    if (entry && entry->gated && needsDownload()) {
        sentences << tr(
            "First accept its terms on its page there, and give a token of that account.");
    }
    if (family && !family->caveat().empty()) {
        sentences
            << tr("%1 is %2: it shows how the workbench works, and its answers are often wrong.")
                   .arg(qString(entry->title), qString(family->caveat()));
    }
    explanation_->setText(sentences.join(' '));
}

ModelChoice ModelDialog::choice() const {
    return {name(), options(), needsDownload(), token_->text().trimmed().toStdString()};
}

void ModelDialog::accept() {
    if (!needsDownload() || findInCatalogue(baseOf(name()))) {
        QDialog::accept();
        return;
    }
    // A mistyped folder looks like a hub id and may hold a patient's name, so Enter means no.
    auto* question = new QMessageBox(QMessageBox::Question, tr("Download this model?"), {},
                                     QMessageBox::Yes | QMessageBox::No, this);
    question->setTextFormat(Qt::PlainText);
    question->setText(
        tr("“%1” is not on this machine. Send that name to %2 and download the model?")
            .arg(qString(baseOf(name())), hubHost()));
    question->setDefaultButton(QMessageBox::No);
    connect(question->button(QMessageBox::Yes), &QPushButton::clicked, this,
            [this] { QDialog::accept(); });
    present(question);
}

} // namespace cebag::ui
