#include "ui/tokens/adviser.h"

#include "ui/figures/convert.h"
#include "ui/inspect/answer_panel.h"
#include "ui/inspect/conversation.h"
#include "ui/tokens/detector_session.h"

namespace cebag::ui {

Adviser::Adviser(const DetectorSession& session, ModelService& service,
                 const Conversation& conversation, AnswerPanel& panel)
    : session_(&session), service_(&service), conversation_(&conversation), panel_(&panel) {
    connect(session_, &DetectorSession::keptChanged, this, &Adviser::followCase);
    connect(conversation_, &Conversation::changed, this, &Adviser::followCase);
}

Adviser::~Adviser() {
    asking_.request_stop();
}

void Adviser::followCase() {
    Subject now;
    const Evidence* shown =
        conversation_->hasAnswer() ? conversation_->current()->findings.shown() : nullptr;
    if (shown != nullptr) {
        now = {conversation_->current(), shown->states};
        if (const std::optional<ModelInfo>& model = service_->model(); model && !now.entry->inRun) {
            now.detectors = session_->inUseWith(model->name);
        }
    }
    if (now != subject_) {
        subject_ = now;
        std::exchange(asking_, std::stop_source(std::nostopstate)).request_stop();
        rows_.clear();
        lines_.clear();
        if (shown != nullptr && !now.detectors.empty()) {
            consult(*shown);
        } else if (const std::optional<RunCase> inRun =
                       now.entry ? now.entry->inRun : std::nullopt) {
            takeFromRun(*inRun);
        }
    }
    showAdvice();
}

void Adviser::stop() {
    std::exchange(asking_, std::stop_source(std::nostopstate)).request_stop();
    showAdvice();
}

void Adviser::showAdvice() const {
    QStringList lines = lines_;
    if (asking_.stop_possible()) {
        lines << tr("Asking the trained detectors…");
    }
    panel_->showAdvice(rows_, lines.join('\n'));
}

void Adviser::takeFromRun(const RunCase& inRun) {
    const Run& run = *inRun.run;
    const auto marks = marksIn(run.trials.at(inRun.trial));
    for (const DetectorInfo& info : session_->supplies().registry.detectorInfos()) {
        if (const auto own = marks.find(info.name); own != marks.end()) {
            const auto fitting = run.header.fittings.find(info.name);
            rows_.append({qString(info.title), own->second,
                          fitting == run.header.fittings.end() ? QString()
                                                               : qString(fitting->second.labels)});
        }
    }
}

void Adviser::consult(const Evidence& answer) {
    Advisers marking;
    Advisers guiding;
    for (const TrainedPointer& trained : subject_.detectors) {
        if (trained->detector != reweighGuide) {
            marking.detectors.push_back(trained);
        }
        if (guides(*trained) &&
            (trained->detector != reweighGuide || !subject_.entry->source.images.empty())) {
            guiding.guides.push_back(trained);
        }
    }
    // A guided answer takes far longer than the marks, which should not wait for it.
    ask(answer, marking, guiding);
}

void Adviser::ask(const Evidence& answer, const Advisers& advisers, const Advisers& next) {
    const auto done = [=, this](const Result<Counsel>& counsel) {
        asking_ = std::stop_source(std::nostopstate);
        if (counsel.ok()) {
            take(counsel.value(), answer.answer);
        } else {
            lines_ << qString(counsel.error().what());
        }
        if (counsel.ok() && !next.guides.empty()) {
            ask(answer, next, {});
        }
        showAdvice();
    };
    asking_ = service_->consult(conversation_->currentQuestion(), answer, advisers,
                                workshopOf(session_->supplies(), {}, {}), done);
}

void Adviser::take(const Counsel& counsel, const std::string& plain) {
    for (const auto& [trained, title, marks] : counsel.opinions) {
        if (marks.tokens.empty()) {
            lines_ << tr("%1: %2").arg(qString(title), formatNumber(marks.score, 2, true));
        } else {
            rows_.append({qString(title), marks.tokens, qString(trained->labels)});
        }
    }
    for (const auto& [title, guided] : counsel.guided) {
        const QString words =
            guided.answer == plain ? tr("the same answer") : qString(guided.answer).simplified();
        lines_ << tr("With %1: %2").arg(qString(title), words);
    }
}

} // namespace cebag::ui
