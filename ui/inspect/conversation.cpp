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
        if (!isBusy() && !hasAnswer()) {
            service_->prepare(imagesToAsk_(), protocol_);
        }
    });
    connect(panel_, &AnswerPanel::askWanted, this, [this] { ask(std::nullopt, true); });
    connect(panel_, &AnswerPanel::scoreWanted, this,
            [this](const QString& text) { ask(text.toStdString(), false); });
    connect(panel_, &AnswerPanel::cancelWanted, this, &Conversation::cancel);
    connect(panel_, &AnswerPanel::restoreWanted, this, &Conversation::discardEdit);
    connect(panel_, &AnswerPanel::withoutImageWanted, this, &Conversation::askWithoutImage);
    connect(panel_, &AnswerPanel::modelWanted, this, &Conversation::modelWanted);
    connect(service_, &ModelService::loaded, this, &Conversation::startOver);
    connect(service_, &ModelService::changed, this, [this] {
        if (!service_->model()) {
            cancelAll();
        }
        showActivity();
    });
}

Conversation::~Conversation() {
    end([](const Request&) { return true; });
}

const Conversation::Request* Conversation::requestOf(const EntryPointer& entry) const {
    const auto found = std::ranges::find(requests_, entry, &Request::entry);
    return found == requests_.end() ? nullptr : &*found;
}

Conversation::Request& Conversation::begin(bool lasting) {
    endFor(current_);
    Request& request = requests_.emplace_back(current_, lasting);
    request.clock.start();
    current_->pending = true;
    table_->takeTurn(*current_);
    Q_EMIT statusChanged({});
    showActivity();
    return request;
}

void Conversation::end(const std::function<bool(const Request&)>& matches) {
    requests_.remove_if([&](Request& request) {
        if (!matches(request)) {
            return false;
        }
        request.stop.request_stop();
        request.entry->pending = false;
        return true;
    });
}

void Conversation::endFor(const EntryPointer& entry) {
    end([&](const Request& request) { return request.entry == entry; });
}

void Conversation::switchTo(const EntryPointer& entry, Sources upcoming) {
    end([](const Request& request) { return !request.lasting; });
    settled_.stop();
    current_ = entry;
    upcoming_ = std::move(upcoming);
    Q_EMIT statusChanged({});
    showActivity();
    showFindings();
    if (const Request* request = requestOf(entry)) {
        panel_->startAnswer();
        for (const AnswerToken& token : request->streamed) {
            panel_->addToken(token);
        }
    }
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
    if (current_ && current_->findings.failure && !isBusy()) {
        panel_->showError(forTheScreen(*current_->findings.failure));
    }
}

void Conversation::startOver() {
    cancelAll();
    table_->forgetFindings();
    Q_EMIT startedOver();
    if (current_) {
        showFindings();
        takeUpCase();
    }
}

/// Puts an idle model to the most useful work that the current case offers.
void Conversation::takeUpCase() {
    if (!service_->model() || isBusy() || current_->inRun) {
        return;
    }
    if (current_->findings.shown()) {
        service_->prepare(upcoming_, protocol_);
    } else if (answerOnOpening_ && !current_->source.question.empty() &&
               !panel_->questionIsTouched() &&
               sameImages(imagesToAsk_(), current_->source.images)) {
        ask(std::nullopt, false);
    } else {
        service_->prepare(imagesToAsk_(), protocol_);
    }
}

std::optional<std::string> Conversation::askableQuestion(const std::optional<std::string>& answer) {
    std::string question = panel_->question().trimmed().toStdString();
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
        if (!current_->inRun && sameImages(images, current_->source.images)) {
            return true;
        }
        question = current_->source.question;
    }
    end([](const Request& request) { return !request.lasting; });
    current_ = table_->findOrAdd(current_->collection, images, *question, current_);
    Q_EMIT adopted(current_);
    showFindings();
    return true;
}

ModelService::Question Conversation::currentQuestion() const {
    return {current_->source.images, current_->source.question, std::nullopt, protocol_,
            current_->source.passage};
}

void Conversation::ask(const std::optional<std::string>& answer, bool lasting) {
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
    // Neither is called once the request has been stopped, which end() does before forgetting it.
    Request& request = begin(lasting);
    const auto onDone = [this, &request, edited = answer.has_value()](
                            const Result<Evidence>& outcome) { record(request, edited, outcome); };
    const auto onToken = [this, &request](const AnswerToken& token) {
        request.streamed.push_back(token);
        if (request.entry == current_) {
            panel_->addToken(token);
        }
    };
    request.stop = service_->ask(question, onDone, onToken);
}

void Conversation::record(const Request& request, bool edited, const Result<Evidence>& outcome) {
    const EntryPointer entry = request.entry;
    const double seconds = static_cast<double>(request.clock.elapsed()) / 1000;
    endFor(entry);
    if (edited && !outcome.ok()) {
        // The user's words stay in the box, to be mended.
        showActivity();
        panel_->showError(forTheScreen(outcome.error()));
        return;
    }
    if (outcome.ok()) {
        entry->findings.edited.reset();
    }
    table_->takeTurn(*entry);
    table_->record(entry, outcome, service_->model().value_or(ModelInfo()), protocol_);
    if (entry != current_) {
        return;
    }
    if (outcome.ok()) {
        Q_EMIT statusChanged(tr("Took %1 s").arg(formatNumber(seconds, 2)));
    }
    showActivity();
    showFindings();
    service_->prepare(upcoming_, protocol_);
}

void Conversation::askWithoutImage() {
    if (!adoptQuestion(std::nullopt)) {
        return;
    }
    const auto onDone = [this, entry = current_](const Result<std::string>& outcome) {
        endFor(entry);
        showActivity();
        if (outcome.ok()) {
            entry->findings.withoutImage = outcome.value();
            panel_->showWithoutImage(outcome.value());
        } else {
            panel_->showError(outcome.error());
        }
    };
    Request& request = begin(false);
    request.stop = service_->askWithoutImage(currentQuestion(), onDone);
}

void Conversation::discardEdit() {
    if (current_) {
        current_->findings.edited.reset();
        showFindings();
    }
}

void Conversation::cancelAll() {
    cancel();
    end([](const Request&) { return true; });
}

void Conversation::cancel() {
    if (isBusy()) {
        endFor(current_);
        showActivity();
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

void Conversation::showActivity() {
    using Activity = AnswerPanel::Activity;
    if (service_->model()) {
        panel_->setActivity(isBusy() ? Activity::Busy : Activity::Idle);
    } else {
        panel_->setActivity(service_->isLoading() ? Activity::LoadingModel : Activity::NoModel);
    }
    Q_EMIT changed();
}

bool Conversation::hasAnswer() const {
    return !isBusy() && current_ && current_->findings.shown() &&
           isMeasured(*current_->findings.shown());
}

} // namespace cebag::ui
