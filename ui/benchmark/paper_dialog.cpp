#include "ui/benchmark/paper_dialog.h"

#include "core/inference/dataset_source.h"
#include "ui/session/progress.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/fields.h"
#include "ui/widgets/labels.h"

#include <QComboBox>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QHeaderView>
#include <QProgressBar>
#include <QPushButton>
#include <QSpinBox>
#include <QTableWidget>

namespace cebag::ui {

PaperDialog::PaperDialog(Context context, ModelService& service, QWidget* parent)
    : QDialog(parent),
      context_(std::move(context)),
      service_(&service),
      requirements_(requirementsOf({.options = context_.options}, context_.hub)),
      table_(new QTableWidget(static_cast<int>(requirements_.size()), 4)),
      prompt_(pathEdit(tr("Choose GREEN's utils.py"), false)),
      token_(tokenEdit(context_.hub.token.empty())),
      precision_(new QComboBox),
      limit_(limitBox(10'000)),
      outlook_(plainLabel()),
      obstacles_(plainLabel()),
      progress_(new QProgressBar),
      check_(new QPushButton(tr("Check &access"))),
      run_(new QPushButton) {
    setWindowTitle(tr("Reproduce the paper"));
    table_->setAccessibleName(tr("Models and datasets"));
    styleRows(*table_);
    table_->setSelectionMode(QAbstractItemView::NoSelection);
    table_->setHorizontalHeaderLabels(
        {tr("Model or dataset"), tr("Download"), tr("Memory"), tr("Status")});
    table_->horizontalHeader()->setDefaultAlignment(Qt::AlignLeft | Qt::AlignVCenter);
    table_->horizontalHeader()->setSectionResizeMode(QHeaderView::ResizeToContents);
    table_->horizontalHeader()->setSectionResizeMode(0, QHeaderView::Stretch);
    outlook_->setAccessibleName(tr("Outlook"));
    obstacles_->setAccessibleName(tr("Obstacles"));
    for (QLabel* label : {outlook_, obstacles_}) {
        label->setAlignment(Qt::AlignTop);
        label->setMinimumHeight(3 * fontMetrics().lineSpacing());
    }
    QFont bold = font();
    bold.setBold(true);
    obstacles_->setFont(bold);
    progress_->hide();
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    buttons->addButton(check_, QDialogButtonBox::ResetRole);
    buttons->addButton(run_, QDialogButtonBox::ActionRole);
    // Enter in a field should neither start a download nor close the dialog.
    for (QPushButton* button : {check_, run_, buttons->button(QDialogButtonBox::Cancel)}) {
        button->setAutoDefault(false);
    }

    auto* layout = new QVBoxLayout(this);
    layout->addWidget(plainLabel(
        tr("The paper's four models on VQA-RAD (its open questions, and all), SLAKE and PathVQA, "
           "with ten draws of each kind, its NLI model, and GREEN's labels. The results are then "
           "shown beside the published means.")));
    layout->addWidget(table_, 1);
    layout->addLayout(makeForm());
    for (QWidget* widget :
         std::initializer_list<QWidget*>{outlook_, obstacles_, progress_, buttons}) {
        layout->addWidget(widget);
    }
    list();
    table_->setMinimumHeight(table_->verticalHeader()->length() +
                             table_->horizontalHeader()->sizeHint().height() + 4);

    connect(table_, &QTableWidget::itemChanged, this, &PaperDialog::showOutlook);
    connect(limit_, &QSpinBox::valueChanged, this, &PaperDialog::showOutlook);
    connect(check_, &QPushButton::clicked, this, [this] { check(false); });
    connect(run_, &QPushButton::clicked, this, [this] { check(true); });
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(precision_, &QComboBox::currentTextChanged, this, &PaperDialog::takePrecision);
    takePrecision();
    resize(48 * fontMetrics().height(), sizeHint().height());
}

PaperDialog::~PaperDialog() {
    measuring_.request_stop();
    closing_.request_stop();
}

QLayout* PaperDialog::makeForm() {
    prompt_->setAccessibleName(tr("GREEN's prompt"));
    prompt_->setPlaceholderText(tr("green_score/utils.py from github.com/Stanford-AIMI/GREEN"));
    precision_->setAccessibleName(tr("Precision"));
    for (const auto precision :
         {engine::Precision::Bfloat16, engine::Precision::Float32, engine::Precision::Int8}) {
        precision_->addItem(qString(nameOf(precision)));
    }
    precision_->setCurrentText(qString(nameOf(context_.options.precision)));
    auto* form = new QFormLayout;
    form->addRow(tr("&GREEN's prompt"), prompt_);
    form->addRow(tr("Hub &token"), token_);
    form->addRow(tr("&Precision"), precision_);
    form->addRow(tr("&Cases of each"), limit_);
    return form;
}

void PaperDialog::takePrecision() {
    context_.options.precision = engine::precisionNamed(precision_->currentText().toStdString());
    speed_.reset();
    measuring_.request_stop();
    measuring_ = service_->measure(context_.options, [this](const engine::Speed& speed) {
        speed_ = speed;
        showOutlook();
    });
    const auto weigh = [options = context_.options, hub = context_.hub] {
        std::vector<Requirement> all = requirementsOf({.options = options}, hub);
        checkMemory(all, options);
        return all;
    };
    inBackground(this, weigh,
                 [this, request = weighing_.next()](const Result<std::vector<Requirement>>& all) {
                     if (all.ok() && weighing_.is(request)) {
                         requirements_ = all.value();
                         list();
                     }
                 });
}

Reproduction PaperDialog::choice() const {
    Reproduction chosen{.greensPrompt = prompt_->text().trimmed().toStdString(),
                        .options = context_.options};
    for (int row = 0; row < table_->rowCount(); ++row) {
        if (table_->item(row, 0)->checkState() == Qt::Unchecked) {
            chosen.without.insert(requirements_.at(row).id);
        }
    }
    if (limit_->value() > 0) {
        chosen.limit = limit_->value();
    }
    return chosen;
}

std::vector<Requirement> PaperDialog::wanted() const {
    std::vector<Requirement> kept = requirements_;
    std::erase_if(kept, [without = choice().without](const Requirement& one) {
        return without.contains(one.id);
    });
    return kept;
}

hub::Settings PaperDialog::hub() const {
    hub::Settings settings = context_.hub;
    if (const QString token = token_->text().trimmed(); !token.isEmpty()) {
        settings.token = token.toStdString();
    }
    return settings;
}

void PaperDialog::list() {
    const auto size = [](std::uintmax_t bytes) {
        return bytes > 0 ? qString(formatBytes(bytes)) + "   " : QString();
    };
    const QSignalBlocker quiet(table_);
    for (int row = 0; row < table_->rowCount(); ++row) {
        const Requirement& one = requirements_.at(row);
        if (table_->item(row, 0) == nullptr) {
            auto* name = new QTableWidgetItem(qString(one.title));
            name->setToolTip(qString(one.id));
            name->setCheckState(Qt::Checked);
            name->setFlags(one.role == Requirement::Role::Helper
                               ? Qt::ItemIsEnabled
                               : Qt::ItemIsEnabled | Qt::ItemIsUserCheckable);
            table_->setItem(row, 0, name);
        }
        table_->setItem(row, 1, new QTableWidgetItem(size(one.download)));
        table_->setItem(row, 2, new QTableWidgetItem(size(one.memory.total())));
        table_->setItem(row, 3, new QTableWidgetItem(qString(one.state())));
        table_->item(row, 3)->setToolTip(one.fault ? literally(qString(one.fault->what()))
                                                   : QString());
    }
    showOutlook();
}

void PaperDialog::showOutlook() {
    const std::vector<Requirement> kept = wanted();
    const bool missing = std::ranges::any_of(kept, &Requirement::download);
    QString text = qString(outlookOf(choice(), kept, speed_));
    if (missing) {
        text += ' ' + tr("Both buttons send these names, and your token, to %1.")
                          .arg(QUrl(qString(context_.hub.endpoint)).host());
    }
    outlook_->setText(text);
    check_->setVisible(missing);
    run_->setText(missing ? tr("&Download and run") : tr("&Run"));
}

void PaperDialog::setBusy(const QString& activity, double share) {
    for (QWidget* widget : std::initializer_list<QWidget*>{table_, prompt_, token_, precision_,
                                                           limit_, check_, run_}) {
        widget->setEnabled(activity.isEmpty());
    }
    progress_->setVisible(!activity.isEmpty());
    progress_->setFormat(activity);
    progress_->setValue(qFloor(share * progress_->maximum()));
}

void PaperDialog::check(bool thenRun) {
    weighing_.next();
    obstacles_->clear();
    setBusy(tr("Checking"));
    const auto work = [chosen = choice(), hub = hub(), registry = context_.registry,
                       stop = closing_.get_token()] {
        std::vector<Requirement> fresh = requirementsOf(chosen, hub);
        checkMemory(fresh, chosen.options);
        checkAccess(fresh, hub, stop);
        return std::pair(fresh, obstaclesTo(chosen, fresh, registry, hub));
    };
    const auto show = [this, thenRun](const Result<decltype(work())>& outcome) {
        setBusy({});
        if (!outcome.ok()) {
            obstacles_->setText(qString(outcome.error().what()));
            return;
        }
        const auto& [fresh, obstacles] = outcome.value();
        for (const Requirement& one : fresh) {
            *std::ranges::find(requirements_, one.id, &Requirement::id) = one;
        }
        list();
        if (!obstacles.empty()) {
            obstacles_->setText(qString(obstacles.front().what()) +
                                (obstacles.size() > 1
                                     ? ' ' + tr("Point at a status for the other causes.")
                                     : QString()));
        } else if (thenRun) {
            run();
        }
    };
    inBackground(this, work, show, &pool_);
}

void PaperDialog::run() {
    setBusy(tr("Reading the datasets"));
    const auto work = [this, kept = wanted(), parts = grid().datasets, hub = hub(),
                       context = context_, stop = closing_.get_token()] {
        Throttle throttle;
        const auto onProgress = [&](const hub::Progress& progress) {
            if (throttle.passes(shareOf(progress))) {
                deliver(this, stop,
                        [this, progress] { setBusy(describe(progress), shareOf(progress)); });
            }
        };
        fetch(kept, context.registry, hub, onProgress, stop);
        Datasets read;
        for (const DatasetChoice& part : parts) {
            read.push_back(std::make_shared<const Dataset>(context.registry.readDataset(
                locateDataset(part.path, hub), readerOptionsOf(part, context.index, stop))));
        }
        return read;
    };
    const auto finish = [this](const Result<Datasets>& read) {
        setBusy({});
        if (read.ok()) {
            datasets_ = read.value();
            accept();
        } else {
            obstacles_->setText(qString(read.error().what()));
        }
    };
    inBackground(this, work, finish, &pool_);
}

} // namespace cebag::ui
