#include "ui/inspect/inspect_page.h"

#include "core/stats/cebag.h"
#include "ui/figures/convert.h"
#include "ui/inspect/answer_panel.h"
#include "ui/inspect/case_list.h"
#include "ui/inspect/image_panel.h"
#include "ui/widgets/image_view.h"

#include <QBoxLayout>
#include <QScopedValueRollback>
#include <QSplitter>

namespace cebag::ui {

InspectPage::InspectPage(ModelService& service, const std::shared_ptr<ImageCache>& images)
    : service_(&service),
      table_(new CaseTable),
      list_(new CaseList(*table_)),
      image_(new ImagePanel(images)),
      answer_(new AnswerPanel) {
    auto* splitter = new QSplitter;
    splitter->setChildrenCollapsible(false);
    splitter->setHandleWidth(10);
    splitter->addWidget(list_);
    splitter->addWidget(image_);
    splitter->addWidget(answer_);
    splitter->setSizes({340, 440, 550});
    splitter->setStretchFactor(0, 0);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(8, 6, 8, 2);
    layout->addWidget(splitter);
    // After the views, so that it is destroyed after them.
    table_->setParent(this);

    connect(list_, &CaseList::currentChanged, this, &InspectPage::openCurrent);
    connect(answer_, &AnswerPanel::askWanted, this, [this] { ask(std::nullopt); });
    connect(answer_, &AnswerPanel::scoreWanted, this,
            [this](const QString& text) { ask(text.toStdString()); });
    connect(answer_, &AnswerPanel::cancelWanted, this, &InspectPage::cancel);
    connect(answer_, &AnswerPanel::restoreWanted, this, &InspectPage::discardEdit);
    connect(answer_, &AnswerPanel::withoutImageWanted, this, &InspectPage::askWithoutImage);
    connect(answer_, &AnswerPanel::modelWanted, this, &InspectPage::modelWanted);
    connect(service_, &ModelService::loaded, this, &InspectPage::startOver);
    connect(service_, &ModelService::changed, this, [this] {
        if (!service_->model()) {
            cancel();
            image_->setRecipe(std::nullopt, protocol_);
        }
        setBusy(busy_);
    });
}

void InspectPage::addDataset(const Dataset& dataset) {
    const QString name = qString(dataset.name);
    std::vector<EntryPointer> entries;
    EntryPointer first;
    for (const Case& source : dataset.cases) {
        const QString collection =
            source.split.empty() ? name : tr("%1, %2 split").arg(name, qString(source.split));
        entries.push_back(std::make_shared<CaseEntry>(collection, source));
        if (!first || (source.split == "test" && first->source.split != "test")) {
            first = entries.back();
        }
    }
    table_->add(entries);
    if (first) {
        list_->select(first);
        list_->rows()->setFocus();
    }
}

void InspectPage::addImages(const std::vector<std::shared_ptr<const ImageSource>>& images) {
    std::vector<EntryPointer> entries;
    entries.reserve(images.size());
    for (const auto& image : images) {
        entries.push_back(std::make_shared<CaseEntry>(tr("Your images"), Case{.image = image}));
    }
    table_->add(entries);
    if (!entries.empty()) {
        list_->select(entries.front());
        answer_->focusQuestion();
    }
}

void InspectPage::setProtocol(const Protocol& protocol) {
    if (protocol != protocol_) {
        protocol_ = protocol;
        startOver();
    }
}

void InspectPage::setAnswerOnOpening(bool on) {
    answerOnOpening_ = on;
}

void InspectPage::startOver() {
    cancel();
    table_->forgetFindings();
    const std::optional<ModelInfo>& model = service_->model();
    image_->setRecipe(model ? std::optional(model->recipe) : std::nullopt, protocol_);
    if (list_->current()) {
        showFindings();
        takeUpCase();
    }
}

void InspectPage::openCurrent() {
    service_->cancelRequest();
    setBusy(false);
    Q_EMIT statusChanged({});
    const CaseEntry& entry = *list_->current();
    image_->setSource(entry.source.image);
    if (const EntryPointer next = list_->upcoming()) {
        image_->readAhead(next->source.image);
    }
    if (!adopting_) {
        answer_->setQuestion(qString(entry.source.question));
        showFindings();
        takeUpCase();
    }
}

/// Puts an idle model to the most useful work that the current case offers.
void InspectPage::takeUpCase() {
    const CaseEntry& entry = *list_->current();
    if (!service_->model()) {
        return;
    }
    if (entry.findings.shown()) {
        prepareUpcoming();
    } else if (answerOnOpening_ && !entry.source.question.empty() &&
               !answer_->questionIsTouched()) {
        ask(std::nullopt);
    } else {
        service_->prepare(entry.source.image, protocol_);
    }
}

void InspectPage::prepareUpcoming() {
    if (const EntryPointer next = list_->upcoming(); next && !next->findings.own) {
        service_->prepare(next->source.image, protocol_);
    }
}

/// Makes the question in the box the current case's. A new question on an image is a new case, so
/// that neither the old one's reference nor its score is ever shown with it.
bool InspectPage::adoptQuestion(const std::optional<std::string>& answer) {
    const EntryPointer entry = list_->current();
    const std::string question = answer_->question().trimmed().toStdString();
    try {
        checkWording(question, answer);
    } catch (const Error& error) {
        answer_->showError(error);
        return false;
    }
    if (!entry || !service_->model()) {
        if (entry && !service_->isLoading()) {
            Q_EMIT modelWanted();
        }
        return false;
    }
    if (!answer_->questionIsTouched()) {
        return true;
    }
    if (entry->source.question.empty()) {
        entry->source.question = question;
        table_->refresh(entry);
    } else {
        EntryPointer asked = table_->find(*entry, question);
        if (!asked) {
            asked = std::make_shared<CaseEntry>(
                entry->collection, Case{.image = entry->source.image, .question = question});
            table_->insertAfter(entry, asked);
        }
        const QScopedValueRollback adopting(adopting_, true);
        list_->select(asked);
    }
    showFindings();
    return true;
}

ModelService::Question InspectPage::questionOf(const CaseEntry& entry) const {
    return {entry.source.image, entry.source.question, std::nullopt, protocol_};
}

void InspectPage::ask(const std::optional<std::string>& answer) {
    if (!adoptQuestion(answer)) {
        return;
    }
    const EntryPointer entry = list_->current();
    ModelService::Question question = questionOf(*entry);
    question.answer = answer;
    if (answer) {
        answer_->keepEdit(qString(*answer));
    } else {
        answer_->startAnswer();
    }
    setBusy(true);
    service_->ask(
        question, [this](const AnswerToken& token) { answer_->addToken(token); },
        [this, entry, edited = answer.has_value()](const Result<Evidence>& outcome) {
            record(entry, edited, outcome);
        });
}

void InspectPage::record(const EntryPointer& entry, bool edited, const Result<Evidence>& outcome) {
    setBusy(false);
    if (edited && !outcome.ok()) {
        // The user's words stay in the box, to be mended.
        answer_->showError(outcome.error());
        return;
    }
    Findings& findings = entry->findings;
    if (!outcome.ok()) {
        findings = {.failure = outcome.error()};
    } else {
        const ModelInfo model = service_->model().value_or(ModelInfo());
        findings.model = model.label;
        findings.settings =
            std::string(nameOf(model.options.precision)) + ", protocol " + describe(protocol_);
        findings.failure.reset();
        findings.edited.reset();
        (edited ? findings.edited : findings.own) = outcome.value();
        if (!edited) {
            const Result<Cebag> terms = cebagOf(outcome.value());
            findings.score = terms.ok() ? std::optional(terms.value().score) : std::nullopt;
        }
        Q_EMIT statusChanged(
            tr("Took %1 s").arg(formatNumber(static_cast<double>(clock_.elapsed()) / 1000, 2)));
    }
    table_->refresh(entry);
    showFindings();
    prepareUpcoming();
}

void InspectPage::askWithoutImage() {
    if (!adoptQuestion(std::nullopt)) {
        return;
    }
    const EntryPointer entry = list_->current();
    setBusy(true);
    service_->askWithoutImage(questionOf(*entry),
                              [this, entry](const Result<std::string>& outcome) {
                                  setBusy(false);
                                  if (outcome.ok()) {
                                      entry->findings.withoutImage = outcome.value();
                                      answer_->showWithoutImage(outcome.value());
                                  } else {
                                      answer_->showError(outcome.error());
                                  }
                              });
}

void InspectPage::discardEdit() {
    if (list_->current()) {
        list_->current()->findings.edited.reset();
        showFindings();
    }
}

void InspectPage::cancel() {
    if (busy_) {
        service_->cancelRequest();
        setBusy(false);
        if (!answer_->answerIsTouched()) {
            showFindings();
        }
        Q_EMIT statusChanged(tr("Cancelled"));
    }
}

void InspectPage::showFindings() {
    const CaseEntry& entry = *list_->current();
    Standing standing;
    if (const Evidence* shown = entry.findings.shown()) {
        if (const Result<Cebag> terms = cebagOf(*shown); terms.ok()) {
            standing = table_->standingOf(entry, terms.value().score);
        }
    }
    answer_->showCase(entry, standing);
    Q_EMIT changed();
}

void InspectPage::setBusy(bool busy) {
    using Activity = AnswerPanel::Activity;
    if (busy && !busy_) {
        clock_.start();
        Q_EMIT statusChanged({});
    }
    busy_ = busy;
    if (service_->model()) {
        answer_->setActivity(busy ? Activity::Busy : Activity::Idle);
    } else {
        answer_->setActivity(service_->isLoading() ? Activity::LoadingModel : Activity::NoModel);
    }
    Q_EMIT changed();
}

bool InspectPage::hasAnswer() const {
    return !busy_ && list_->current() && list_->current()->findings.shown();
}

std::optional<CaseSheet> InspectPage::sheet() const {
    if (!hasAnswer()) {
        return std::nullopt;
    }
    const CaseEntry& entry = *list_->current();
    const Findings& findings = entry.findings;
    const QString origin = entry.source.id.empty()
                               ? QString()
                               : tr("%1, case %2.").arg(entry.collection, qString(entry.source.id));
    constexpr double printedPixels = 1300;
    return CaseSheet{.image = image_->view().rendering(printedPixels),
                     .imageCaption = (origin + ' ' + image_->caption()).trimmed(),
                     .question = qString(entry.source.question),
                     .reference = qString(entry.source.reference.value_or("")),
                     .answerWithoutImage = qString(findings.withoutImage.value_or("")),
                     .model = qString(findings.model),
                     .settings = qString(findings.settings),
                     .evidence = *findings.shown()};
}

} // namespace cebag::ui
