#include "ui/risk/risk_bar.h"

#include "core/experiment/single_case.h"
#include "ui/figures/convert.h"
#include "ui/inspect/answer_panel.h"
#include "ui/inspect/conversation.h"
#include "ui/risk/risk_session.h"
#include "ui/widgets/labels.h"

#include <QBoxLayout>
#include <QPushButton>

namespace cebag::ui {

RiskBar::RiskBar(RiskSession& session, ModelService& service, const Conversation& conversation,
                 const AnswerPanel& answer)
    : session_(&session),
      service_(&service),
      conversation_(&conversation),
      answer_(&answer),
      decision_(new QLabel(tr("Abstain"))),
      words_(plainLabel()),
      open_(new QPushButton(tr("Risk…"))) {
    decision_->setAccessibleName(tr("Decision"));
    decision_->setStyleSheet("QLabel { background: #b34700; color: white; font-weight: bold; "
                             "border-radius: 3px; padding: 4px 8px }");
    words_->setAccessibleName(tr("Risk of this answer"));
    open_->setToolTip(tr("Fit a risk model to your reviewed cases, or choose another"));
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(decision_, 0, Qt::AlignVCenter);
    layout->addWidget(words_, 1);
    layout->addWidget(open_);

    connect(open_, &QPushButton::clicked, session_, &RiskSession::pageWanted);
    connect(session_, &RiskSession::modelChanged, this, &RiskBar::followCase);
    connect(session_, &RiskSession::outlookChanged, this, &RiskBar::showState);
    connect(conversation_, &Conversation::changed, this, &RiskBar::followCase);
    connect(answer_, &AnswerPanel::wordsChanged, this, &RiskBar::followCase);
    showState();
}

RiskBar::~RiskBar() {
    drawing_.request_stop();
}

void RiskBar::followCase() {
    Subject now{session_->model()};
    const EntryPointer& entry = conversation_->current();
    if (const Evidence* shown = entry ? entry->findings.shown() : nullptr;
        shown != nullptr && !conversation_->isBusy() && !answer_->answerIsTouched() &&
        !answer_->questionIsTouched()) {
        now = {now.model, entry, shown->answer, shown->states};
    }
    if (now == subject_) {
        return;
    }
    subject_ = now;
    subjects_.next();
    drawing_.request_stop();
    advice_.reset();
    if (now.model && now.entry) {
        if (const std::optional<RunCase>& inRun = entry->inRun) {
            assess([model = now.model, run = inRun->run, trial = inRun->trial] {
                requireSameModel(*model, run->header);
                return run->trials.at(trial);
            });
        } else {
            assessLive();
        }
    }
    showState();
}

void RiskBar::assessLive() {
    const std::optional<ModelInfo>& loaded = service_->model();
    if (!loaded) {
        settle(Error("The model that gave this answer is no longer loaded.", "Load it again."));
        return;
    }
    const auto check = [model = subject_.model, loaded = *loaded,
                        protocol = conversation_->protocol(), workshop = session_->workshop()] {
        return checkRiskModel(*model, loaded.source, loaded.options, protocol, workshop);
    };
    inBackground(this, check,
                 [this, number = subjects_.next()](const Result<HelperSources>& helpers) {
                     if (subjects_.is(number)) {
                         helpers.ok() ? observe(helpers.value()) : settle(helpers.error());
                     }
                 });
}

void RiskBar::observe(const HelperSources& helpers) {
    const ModelService::Question question = conversation_->currentQuestion();
    const auto score = [this, text = question.text](const Result<Observation>& seen) {
        assess([text, seen, model = subject_.model, registry = session_->workshop().registry] {
            return trialOf(text, seen.value(), *model, registry);
        });
    };
    const Evidence& answer = *subject_.entry->findings.shown();
    if (helpers.embedder) {
        drawing_ = service_->observe(question, answer, helpers, score);
    } else {
        score(Observation{answer});
    }
}

void RiskBar::assess(const std::function<Trial()>& trial) {
    inBackground(
        this, [trial, model = subject_.model] { return readingOf(*model, trial()).advice; },
        [this, number = subjects_.next()](const Result<Advice>& advice) {
            if (subjects_.is(number)) {
                settle(advice);
            }
        });
}

void RiskBar::settle(const Result<Advice>& advice) {
    refused_ = !advice.ok();
    advice_ = refused_ ? Advice{.reason = conversation_->forTheScreen(advice.error()).cause()}
                       : advice.value();
    showState();
}

QString RiskBar::sentence() const {
    if (!advice_ || refused_) {
        return {};
    }
    return (advice_->abstains(subject_.model->threshold) ? tr("Abstain.") + ' ' : QString()) +
           qString(describe(*advice_) + ' ' + describe(*subject_.model));
}

void RiskBar::showState() {
    const std::shared_ptr<const RiskModel>& model = subject_.model;
    const bool hasRisk = advice_ && advice_->risk;
    setVisible(subject_.entry != nullptr);
    decision_->setVisible(advice_ && !refused_ && advice_->abstains(model->threshold));
    QFont font = this->font();
    font.setBold(hasRisk);
    words_->setFont(font);
    words_->setForegroundRole(model ? QPalette::WindowText : QPalette::PlaceholderText);
    if (!model) {
        words_->setText(
            tr("No risk model, so no probability.") + ' ' +
            (session_->outlook().isEmpty() ? tr("Review cases to fit one.") : session_->outlook()));
        setToolTip({});
        return;
    }
    words_->setText(advice_ ? qString(describe(*advice_)) : tr("Working out the risk…"));
    setToolTip(
        literally(qString(describe(*model)) + ' ' +
                  tr("It abstains above a risk of %1.").arg(formatNumber(model->threshold, 2))));
}

} // namespace cebag::ui
