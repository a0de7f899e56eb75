#include "ui/inspect/conversation.h"

#include "core/stats/cebag.h"
#include "ui/figures/convert.h"
#include "ui/inspect/answer_panel.h"
#include "ui/session/privacy.h"

#include <algorithm>

namespace cebag::ui {

Conversation::Conversation(ModelService& service, CaseTable& table, AnswerPanel& panel,
                           std::function<Sources()> imagesToAsk)
    : service_(&service), table_(&table), panel_(&panel), imagesToAsk_(std::move(imagesToAsk)) {
    settled_.setSingleShot(true);
    settled_.setInterval(600);
    connect(&settled_, &QTimer::timeout, this, [this] {
        if (!busy_ && !hasAnswer()) {
            service_->prepare(imagesToAsk_(), protocol_);
        }
    });
    connect(panel_, &AnswerPanel::askWanted, this, [this] { ask(std::nullopt); });
    connect(panel_, &AnswerPanel::scoreWanted, this,
            [this](const QString& text) { ask(text.toStdString()); });
    connect(panel_, &AnswerPanel::cancelWanted, this, &Conversation::cancel);
    connect(panel_, &AnswerPanel::restoreWanted, this, &Conversation::discardEdit);
    connect(panel_, &AnswerPanel::withoutImageWanted, this, &Conversation::askWithoutImage);
    connect(panel_, &AnswerPanel::modelWanted, this, &Conversation::modelWanted);
    connect(service_, &ModelService::loaded, this, &Conversation::startOver);
    connect(service_, &ModelService::changed, this, [this] {
        if (!service_->model()) {
            cancel();
        }
        setBusy(busy_);
    });
}

void Conversation::switchTo(const EntryPointer& entry, Sources upcoming) {
    service_->cancelRequest();
    settled_.stop();
    current_ = entry;
    upcoming_ = std::move(upcoming);
    Q_EMIT statusChanged({});
    setBusy(false);
    showFindings();
}

void Conversation::open(const EntryPointer& entry, Sources upcoming) {
    panel_->setQuestion(qString(entry->source.question));
    switchTo(entry, std::move(upcoming));
    takeUpCase();
}

void Conversation::browse(const EntryPointer& entry) {
    switchTo(entry, {});
    service_->prepare({}, protocol_);
    settled_.start();
}

void Conversation::setProtocol(const Protocol& protocol) {
    if (protocol != protocol_) {
        protocol_ = protocol;
        startOver();
    }
}

void Conversation::setIdentifiersHidden(bool hidden) {
    identifiersHidden_ = hidden;
    panel_->hideError();
    if (current_ && current_->findings.failure && !busy_) {
        panel_->showError(forTheScreen(*current_->findings.failure));
    }
}

void Conversation::startOver() {
    cancel();
    table_->forgetFindings();
    Q_EMIT startedOver();
    if (current_) {
        showFindings();
        takeUpCase();
    }
}

/// Puts an idle model to the most useful work that the current case offers.
void Conversation::takeUpCase() {
    if (!service_->model()) {
        return;
    }
    if (current_->findings.shown()) {
        service_->prepare(upcoming_, protocol_);
    } else if (answerOnOpening_ && !current_->source.question.empty() &&
               !panel_->questionIsTouched() &&
               sameImages(imagesToAsk_(), current_->source.images)) {
        ask(std::nullopt);
    } else {
        service_->prepare(imagesToAsk_(), protocol_);
    }
}

std::optional<std::string> Conversation::askableQuestion(const std::optional<std::string>& answer) {
    const std::string question = panel_->question().trimmed().toStdString();
    try {
        checkWording(question, answer);
    } catch (const Error& error) {
        panel_->showError(error);
        return std::nullopt;
    }
    if (!service_->model() && !service_->isLoading()) {
        Q_EMIT modelWanted();
    }
    if (!current_ || !service_->model()) {
        return std::nullopt;
    }
    panel_->hideError();
    return question;
}

/// Makes the question in the box the current case's. Another question or window makes another case,
/// so that the old one's score is never shown with it.
bool Conversation::adoptQuestion(const std::optional<std::string>& answer) {
    std::optional<std::string> question = askableQuestion(answer);
    if (!question) {
        return false;
    }
    const Sources images = imagesToAsk_();
    if (!panel_->questionIsTouched()) {
        if (sameImages(images, current_->source.images)) {
            return true;
        }
        question = current_->source.question;
    }
    current_ = table_->findOrAdd(current_->collection, images, *question, current_);
    Q_EMIT adopted(current_);
    showFindings();
    return true;
}

ModelService::Question Conversation::currentQuestion() const {
    return {current_->source.images, current_->source.question, std::nullopt, protocol_};
}

void Conversation::ask(const std::optional<std::string>& answer) {
    if (!adoptQuestion(answer)) {
        return;
    }
    ModelService::Question question = currentQuestion();
    question.answer = answer;
    if (answer) {
        panel_->keepEdit(qString(*answer));
    } else {
        panel_->startAnswer();
    }
    setBusy(true);
    service_->ask(
        question, [this](const AnswerToken& token) { panel_->addToken(token); },
        [this, entry = current_, edited = answer.has_value()](const Result<Evidence>& outcome) {
            record(entry, edited, outcome);
        });
}

void Conversation::record(const EntryPointer& entry, bool edited, const Result<Evidence>& outcome) {
    setBusy(false);
    if (edited && !outcome.ok()) {
        // The user's words stay in the box, to be mended.
        panel_->showError(forTheScreen(outcome.error()));
        return;
    }
    entry->findings.record(outcome, service_->model().value_or(ModelInfo()), protocol_);
    if (outcome.ok()) {
        Q_EMIT statusChanged(
            tr("Took %1 s").arg(formatNumber(static_cast<double>(clock_.elapsed()) / 1000, 2)));
    }
    table_->refresh(entry);
    showFindings();
    service_->prepare(upcoming_, protocol_);
}

void Conversation::askWithoutImage() {
    if (!adoptQuestion(std::nullopt)) {
        return;
    }
    setBusy(true);
    service_->askWithoutImage(currentQuestion(),
                              [this, entry = current_](const Result<std::string>& outcome) {
                                  setBusy(false);
                                  if (outcome.ok()) {
                                      entry->findings.withoutImage = outcome.value();
                                      panel_->showWithoutImage(outcome.value());
                                  } else {
                                      panel_->showError(outcome.error());
                                  }
                              });
}

void Conversation::discardEdit() {
    if (current_) {
        current_->findings.edited.reset();
        showFindings();
    }
}

void Conversation::cancel() {
    if (busy_) {
        service_->cancelRequest();
        setBusy(false);
        if (!panel_->answerIsTouched()) {
            showFindings();
        }
        Q_EMIT statusChanged(tr("Cancelled"));
    }
}

Error Conversation::forTheScreen(const Error& error) const {
    // An error about a file gives its path, or that of the zip around it.
    const bool namesFile = std::ranges::any_of(current_->source.images, [&](const Source& image) {
        return error.cause().find(image->name.substr(0, image->name.find('/', 1))) !=
               std::string::npos;
    });
    return identifiersHidden_ && namesFile ? withoutNames() : error;
}

void Conversation::showFindings() {
    Standing standing;
    if (const Evidence* shown = current_->findings.shown()) {
        if (const Result<Cebag> terms = cebagOf(*shown); terms.ok()) {
            standing = table_->standingOf(*current_, terms.value().score);
        }
    }
    panel_->showCase(*current_, standing);
    if (const std::optional<Error>& failure = current_->findings.failure) {
        panel_->showError(forTheScreen(*failure));
    }
    Q_EMIT changed();
}

void Conversation::setBusy(bool busy) {
    using Activity = AnswerPanel::Activity;
    if (busy && !busy_) {
        clock_.start();
        Q_EMIT statusChanged({});
    }
    busy_ = busy;
    if (service_->model()) {
        panel_->setActivity(busy ? Activity::Busy : Activity::Idle);
    } else {
        panel_->setActivity(service_->isLoading() ? Activity::LoadingModel : Activity::NoModel);
    }
    Q_EMIT changed();
}

bool Conversation::hasAnswer() const {
    return !busy_ && current_ && current_->findings.shown();
}

} // namespace cebag::ui
