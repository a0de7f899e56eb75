#include "ui/benchmark/methods_panel.h"

#include "core/experiment/auditor.h"
#include "core/experiment/scoring.h"
#include "core/experiment/settings.h"
#include "ui/figures/convert.h"
#include "ui/session/progress.h"
#include "ui/session/workshop.h"
#include "ui/widgets/fields.h"
#include "ui/widgets/labels.h"

#include <QCheckBox>
#include <QComboBox>
#include <QFormLayout>
#include <QGroupBox>
#include <QLineEdit>
#include <QSpinBox>

namespace cebag::ui {

MethodsPanel::MethodsPanel(Registry registry, hub::Settings hub, const Run* earlier)
    : registry_(std::move(registry)),
      hub_(std::move(hub)),
      draws_(new QSpinBox),
      labeller_(new QComboBox),
      summary_(plainLabel({}, QPalette::PlaceholderText)),
      nli_(new QLineEdit(usualNliModel)),
      embedder_(new QLineEdit(usualEmbedder)),
      library_(pathEdit(tr("Choose your library"), true)),
      judge_(new QLineEdit),
      file_(pathEdit(tr("Choose the labeller's file"), false)),
      mayCluster_(earlier == nullptr || !earlier->header.imported ||
                  std::ranges::any_of(earlier->trials, isUnclustered)) {
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(makeDetectors(earlier), 3);
    layout->addWidget(makeLabels(earlier), 2);
    showChoices();
}

MethodsPanel::~MethodsPanel() {
    measuring_.request_stop();
}

QWidget* MethodsPanel::makeDetectors(const Run* earlier) {
    auto* group = new QGroupBox(tr("Detectors, and the time that each takes alone"));
    auto* grid = new QGridLayout(group);
    const std::vector<std::string> usual =
        earlier != nullptr ? earlier->header.detectors : usualDetectors(registry_);
    const std::vector<DetectorInfo> infos = registry_.detectorInfos();
    const int rows = static_cast<int>(infos.size() + 2) / 3;
    for (const DetectorInfo& info : infos) {
        const int place = static_cast<int>(choices_.size());
        const Choice& choice = choices_.emplace_back(
            info, new QCheckBox(qString(info.title).replace('&', "&&")), new QLabel);
        choice.box->setChecked(std::ranges::count(usual, info.name) > 0 || info.alwaysShown);
        // A run never loses a detector.
        choice.box->setEnabled(!info.alwaysShown &&
                               (earlier == nullptr || !choice.box->isChecked()));
        choice.box->setToolTip(literally(qString(info.summary)));
        choice.time->setForegroundRole(QPalette::PlaceholderText);
        choice.time->setAccessibleName(tr("Time of %1").arg(qString(info.title)));
        choice.time->setMinimumWidth(fontMetrics().horizontalAdvance("000 min  "));
        grid->addWidget(choice.box, place % rows, place / rows * 2);
        grid->addWidget(choice.time, place % rows, place / rows * 2 + 1);
        connect(choice.box, &QCheckBox::toggled, this, &MethodsPanel::showChoices);
    }
    const int stored =
        earlier != nullptr ? qString(settingIn(earlier->header, setting::draws)).toInt() : 0;
    draws_->setAccessibleName(tr("Draws"));
    draws_->setRange(stored > 0 ? stored : 2, stored > 0 ? stored : 100);
    draws_->setValue(usualDraws);
    draws_->setPrefix(tr("Draws: "));
    grid->addWidget(draws_, rows, 4, 1, 2);
    grid->setRowStretch(rows + 1, 1);
    connect(draws_, &QSpinBox::valueChanged, this, &MethodsPanel::showChoices);
    return group;
}

QWidget* MethodsPanel::makeLabels(const Run* earlier) {
    auto* group = new QGroupBox(tr("Labels"));
    for (const auto& plugin : registry_.labellers) {
        labeller_->addItem(qString(plugin->info().name), qString(plugin->info().name));
    }
    labeller_->addItem(noLabeller, noLabeller);
    if (earlier != nullptr && earlier->header.labelling) {
        for (const Labelling& kept : earlier->header.earlierLabellings) {
            labeller_->addItem(tr("Back to: %1").arg(qString(kept.title)), qString(kept.title));
        }
        labeller_->insertItem(0, tr("As it is: %1").arg(qString(earlier->header.labelling->title)),
                              QString());
        labeller_->setCurrentIndex(0);
    }
    labeller_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    summary_->setMinimumHeight(3 * fontMetrics().lineSpacing());
    summary_->setAlignment(Qt::AlignTop);
    form_ = new QFormLayout(group);
    for (const auto& [name, field] : {std::pair<QString, QWidget*>(tr("Labeller"), labeller_),
                                      {tr("NLI model"), nli_},
                                      {tr("Sentence model"), embedder_},
                                      {tr("Library"), library_},
                                      {tr("Judge"), judge_},
                                      {tr("File"), file_}}) {
        field->setAccessibleName(name);
        form_->addRow(name, field);
    }
    form_->insertRow(1, summary_);
    library_->setPlaceholderText(tr("None: only each case's own evidence"));
    connect(labeller_, &QComboBox::currentIndexChanged, this, [this] {
        judge_->setText(qString(labeller().judge));
        showChoices();
    });
    for (const QLineEdit* field : {nli_, embedder_, library_, judge_, file_}) {
        connect(field, &QLineEdit::textChanged, this, &MethodsPanel::changed);
    }
    return group;
}

LabellerInfo MethodsPanel::labeller() const {
    const std::string name = labeller_->currentData().toString().toStdString();
    for (const auto& plugin : registry_.labellers) {
        if (plugin->info().name == name) {
            return plugin->info();
        }
    }
    return {name, tr("No further labels, but for those that you give in review.").toStdString()};
}

Methods MethodsPanel::methods() const {
    const auto textOf = [this](QLineEdit* field) {
        return form_->isRowVisible(field) ? field->text().trimmed().toStdString() : "";
    };
    Methods chosen{{},           labeller().name,   textOf(file_),
                   textOf(nli_), textOf(judge_),    draws_->value(),
                   {},           textOf(embedder_), textOf(library_)};
    if (chosen.library.empty() && form_->isRowVisible(library_)) {
        chosen.library = noLibrary;
    }
    for (const Choice& choice : choices_) {
        if (choice.box->isChecked()) {
            chosen.detectors.push_back(choice.info.name);
        }
    }
    chosen.span = std::ranges::count(chosen.detectors, spanDetector) > 0 ? spanFile_ : "";
    return chosen;
}

std::vector<std::string> MethodsPanel::downloads() const {
    const Methods chosen = methods();
    std::vector models{chosen.nli, chosen.embedder, chosen.judge};
    if (needsOf(chosen.detectors, registry_).words) {
        models.insert(models.end(), spanModels_.begin(), spanModels_.end());
    }
    return toBeFetched(models, hub_);
}

void MethodsPanel::measure(ModelService& service, const Protocol& protocol) {
    measuring_.request_stop();
    measuring_ = service.measure(protocol, [this](const Result<Pace>& pace) {
        if (pace.ok()) {
            pace_ = pace.value();
            showChoices();
        }
    });
}

void MethodsPanel::setNliModel(const std::string& model) {
    nli_->setText(qString(model));
}

void MethodsPanel::setLibrary(const std::string& path) {
    library_->setText(path == noLibrary ? QString() : qString(path));
}

void MethodsPanel::setSpanDetector(const std::string& file,
                                   const std::vector<std::string>& models) {
    spanFile_ = file;
    spanModels_ = models;
}

void MethodsPanel::setModels(const std::vector<std::string>& models, const Offer& offer,
                             int maxNewTokens) {
    offer_ = offer;
    maxNewTokens_ = maxNewTokens;
    largest_.reset();
    for (const std::string& model : models) {
        const Result<TextSpec> text = attempt([&] {
            const std::filesystem::path folder = locateModel(model, hub_).folder;
            return registry_.familyOf(folder).networkOf(folder).text;
        });
        if (text.ok()) {
            offer_.experts = offer_.experts && text.value().experts > 0;
            largest_ = largest_ && largest_->width > text.value().width ? *largest_ : text.value();
        }
    }
    showChoices();
}

void MethodsPanel::setWorkload(const Workload& work) {
    work_ = work;
    showChoices();
}

void MethodsPanel::showChoices() {
    const LabellerInfo info = labeller();
    const Needs all = needsOf(methods().detectors, registry_);
    const Needs needs = mayCluster_ ? all : Needs{.audit = all.audit};
    summary_->setText(qString(info.summary));
    file_->setPlaceholderText(qString(info.file));
    form_->setRowVisible(embedder_, needs.signals || needs.audit);
    form_->setRowVisible(library_, needs.audit);
    form_->setRowVisible(nli_, needs.samples() || needs.audit ||
                                   info.helper == LabellerInfo::Helper::Nli);
    form_->setRowVisible(judge_, info.helper == LabellerInfo::Helper::Judge);
    form_->setRowVisible(file_, !info.file.empty());
    draws_->setEnabled(needs.draws);
    for (const Choice& choice : choices_) {
        choice.time->setText(pace_ && work_.cases > 0
                                 ? qString(roughDuration(secondsFor(work_, choice.info.needs,
                                                                    draws_->value(), *pace_)))
                                 : QString());
    }
    Q_EMIT changed();
}

QString MethodsPanel::fault() const {
    for (const Choice& choice : choices_) {
        if (const std::optional<Error> why = whyUnserved(choice.info, offer_);
            why && choice.box->isChecked() && choice.box->isEnabled()) {
            return qString(why->what());
        }
    }
    const std::string file = labeller().file;
    return !file.empty() && methods().labellerFile.empty()
               ? tr("This labeller needs %1.").arg(qString(file))
               : QString();
}

QString MethodsPanel::outlook() const {
    QStringList sentences;
    if (pace_ && work_.cases > 0) {
        Needs needs = needsOf(methods().detectors, registry_);
        needs.textPass = true;
        sentences << tr("Detectors share their work: all together take about %1 at the loaded "
                        "model's pace.")
                         .arg(qString(
                             roughDuration(secondsFor(work_, needs, draws_->value(), *pace_))));
        if (labeller().helper == LabellerInfo::Helper::Judge) {
            sentences << tr("The judge's time comes on top.");
        }
    }
    if (const Taps taps = needsOf(methods().detectors, registry_).taps; largest_ && !taps.empty()) {
        sentences << qString(describeTraces(*largest_, taps, work_.cases, maxNewTokens_));
    }
    for (const std::string& model : downloads()) {
        sentences << downloadNotice(model, hub_);
    }
    return sentences.join(' ');
}

} // namespace cebag::ui
