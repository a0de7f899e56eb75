#include "ui/inspect/review_bar.h"

#include "ui/figures/convert.h"
#include "ui/inspect/answer_panel.h"
#include "ui/inspect/conversation.h"
#include "ui/session/verdict.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/labels.h"

#include <QAbstractButton>
#include <QAction>
#include <QBoxLayout>

namespace cebag::ui {

ReviewBar::ReviewBar(const Conversation& conversation, const AnswerPanel& answer, CaseTable& table,
                     QWidget* page)
    : conversation_(&conversation),
      answer_(&answer),
      table_(&table),
      label_(new ElidedLabel),
      agreement_(new ElidedLabel),
      correct_(page->addAction(tr("Correct (C)"), Qt::Key_C, this, [this] { mark(false); })),
      incorrect_(page->addAction(tr("Incorrect (X)"), Qt::Key_X, this, [this] { mark(true); })),
      clear_(page->addAction(tr("Clear"), Qt::Key_Delete, this, [this] { mark(std::nullopt); })),
      undo_(page->addAction(tr("Undo"), QKeySequence::Undo, this, [this] { undo(); })) {
    label_->setAccessibleName(tr("Label"));
    agreement_->setAccessibleName(tr("Agreement"));
    agreement_->setForegroundRole(QPalette::PlaceholderText);
    clear_->setToolTip(tr("Take your review away, so that the labeller's label counts (Delete)"));
    undo_->setToolTip(tr("Go back to your last review and take it back (Ctrl+Z)"));
    auto* buttons = new QHBoxLayout;
    for (QAction* action : {correct_, incorrect_, clear_, undo_}) {
        // A key that is held down would label cases that nobody has read.
        action->setAutoRepeat(false);
        buttons->addWidget(buttonFor(action));
    }
    auto* rule = new QFrame;
    rule->setFrameStyle(QFrame::HLine | QFrame::Sunken);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(2);
    layout->addWidget(rule);
    layout->addWidget(label_);
    layout->addLayout(buttons);
    layout->addWidget(agreement_);
    setAgreement({});
    showCase();
    connect(answer_, &AnswerPanel::wordsChanged, this, &ReviewBar::showCase);
}

void ReviewBar::showCase() {
    const EntryPointer& entry = conversation_->current();
    const bool ofRun = entry && entry->inRun;
    const RunCase shown = ofRun ? entry->inRun.value_or(RunCase()) : RunCase();
    // A mark is for the run's answer, so that must be what is on show.
    const bool reviewable = ofRun && entry->findings.own && !answer_->answerIsTouched() &&
                            !answer_->questionIsTouched();
    setVisible(ofRun);
    correct_->setEnabled(reviewable);
    incorrect_->setEnabled(reviewable);
    clear_->setEnabled(shown.review.has_value());
    undo_->setEnabled(ofRun && !earlier_.empty());
    QStringList sentences;
    if (shown.review) {
        sentences << tr("You: %1.").arg(verdictOf(shown.review));
    }
    if (!shown.labeller.isEmpty()) {
        sentences << tr("Labeller %1: %2.").arg(shown.labeller, verdictOf(shown.label.hallucinated))
                  << qString(shown.label.note).simplified();
    }
    label_->setText(sentences.isEmpty() ? tr("It has no label yet.") : sentences.join(' '));
}

void ReviewBar::setAgreement(const QString& sentence) {
    agreement_->setText(sentence.isEmpty()
                            ? tr("Your review overrides the labeller, and is saved at once.")
                            : sentence);
}

void ReviewBar::forget() {
    earlier_.clear();
}

std::optional<bool> ReviewBar::set(const EntryPointer& entry, std::optional<bool> review) {
    if (auto& inRun = entry->inRun) {
        std::swap(inRun->review, review);
    }
    table_->refresh(entry);
    showCase();
    return review;
}

void ReviewBar::restore(std::size_t trial, std::optional<bool> review) {
    for (const EntryPointer& entry : table_->entries()) {
        if (const auto& inRun = entry->inRun; inRun && inRun->trial == trial) {
            set(entry, review);
        }
    }
}

void ReviewBar::mark(std::optional<bool> hallucinated) {
    const EntryPointer entry = conversation_->current();
    earlier_.emplace_back(entry, set(entry, hallucinated));
    showCase();
    Q_EMIT reviewed(entry);
    if (hallucinated) {
        Q_EMIT nextWanted();
    }
}

void ReviewBar::undo() {
    const auto [entry, review] = earlier_.back();
    earlier_.pop_back();
    set(entry, review);
    Q_EMIT reviewed(entry);
    Q_EMIT showWanted(entry);
}

} // namespace cebag::ui
