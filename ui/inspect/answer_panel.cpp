#include "ui/inspect/answer_panel.h"

#include "core/inference/thought.h"
#include "ui/figures/convert.h"
#include "ui/figures/token_chart.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/chart_view.h"
#include "ui/widgets/heatmap_view.h"
#include "ui/widgets/labels.h"

#include <QAbstractTextDocumentLayout>
#include <QBoxLayout>
#include <QKeyEvent>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QRegularExpression>
#include <QStackedWidget>

namespace cebag::ui {

namespace {

enum Page { HintPage, AnalysisPage };

QHBoxLayout* rowOf(QWidget* stretching, std::initializer_list<QWidget*> others) {
    auto* row = new QHBoxLayout;
    row->addWidget(stretching, 1);
    for (QWidget* widget : others) {
        row->addWidget(widget);
    }
    return row;
}

} // namespace

AnswerPanel::AnswerPanel()
    : question_(new QLineEdit),
      ask_(new QPushButton),
      answerTitle_(new ElidedLabel),
      answer_(new QPlainTextEdit),
      score_(new QPushButton(tr("Score my edit"))),
      restore_(new QPushButton(tr("Discard edit"))),
      askWithoutImage_(new QPushButton(tr("Ask with no image"))),
      reference_(new ElidedLabel),
      withoutImage_(new ElidedLabel),
      advice_(plainLabel()),
      thought_(new ElidedLabel),
      scope_(plainLabel()),
      error_(new Banner),
      stack_(new QStackedWidget),
      hint_(plainLabel({}, QPalette::PlaceholderText)),
      chooseModel_(new QPushButton(tr("Choose a model…"))),
      heatmap_(new HeatmapView),
      chart_(new ChartView(tr("Log-probability of each token"))),
      breakdown_(plainLabel()) {
    question_->setAccessibleName(tr("Question"));
    question_->setPlaceholderText(tr("Ask a question about this image"));
    // Past its limit a line edit cuts silently; the model refuses a long prompt and says so.
    question_->setMaxLength(std::numeric_limits<int>::max());
    answer_->setAccessibleName(tr("Answer"));
    answer_->setPlaceholderText(
        tr("The answer appears here. You can edit it, or type your own, and score that."));
    answer_->setTabChangesFocus(true);
    const auto fitLines = [this](const QSizeF& lines) {
        const double margins =
            2 * (answer_->document()->documentMargin() + answer_->frameWidth()) + 1;
        answer_->setFixedHeight(
            qCeil(std::clamp(lines.height(), 2.0, 4.0) * fontMetrics().lineSpacing() + margins));
    };
    fitLines({});
    connect(answer_->document()->documentLayout(),
            &QAbstractTextDocumentLayout::documentSizeChanged, this, fitLines);
    answer_->installEventFilter(this);
    question_->installEventFilter(this);
    // A dropped file is for opening. These would paste its path, which exports would then carry.
    question_->setAcceptDrops(false);
    answer_->setAcceptDrops(false);
    askWithoutImage_->setToolTip(
        tr("If the model answers the same without it, it may not be using it"));
    reference_->setAccessibleName(tr("Reference answer"));
    withoutImage_->setAccessibleName(tr("Answer with no image"));
    advice_->setAccessibleName(tr("Guided answers"));
    thought_->setAccessibleName(tr("Thinking"));
    scope_->setAccessibleName(tr("What the model saw"));
    QFont bold = font();
    bold.setBold(true);
    answerTitle_->setFont(bold);

    stack_->insertWidget(HintPage, makeHint());
    stack_->insertWidget(AnalysisPage, makeAnalysis());
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addLayout(rowOf(question_, {ask_}));
    layout->addLayout(rowOf(answerTitle_, {score_, restore_, askWithoutImage_}));
    layout->addWidget(answer_);
    layout->addWidget(advice_);
    layout->addWidget(thought_);
    layout->addWidget(scope_);
    layout->addWidget(withoutImage_);
    layout->addWidget(reference_);
    layout->addWidget(error_);
    layout->addWidget(stack_, 1);

    connect(question_, &QLineEdit::returnPressed, this, &AnswerPanel::askWanted);
    connect(question_, &QLineEdit::textEdited, this, &AnswerPanel::updateControls);
    connect(ask_, &QPushButton::clicked, this,
            [this] { Q_EMIT(activity_ == Activity::Busy ? cancelWanted() : askWanted()); });
    connect(answer_, &QPlainTextEdit::textChanged, this, &AnswerPanel::updateControls);
    connect(score_, &QPushButton::clicked, this,
            [this] { Q_EMIT scoreWanted(answer_->toPlainText()); });
    connect(restore_, &QPushButton::clicked, this, &AnswerPanel::restoreWanted);
    connect(askWithoutImage_, &QPushButton::clicked, this, &AnswerPanel::withoutImageWanted);
    connect(chooseModel_, &QPushButton::clicked, this, &AnswerPanel::modelWanted);
    showCase({}, {});
}

QWidget* AnswerPanel::makeHint() {
    auto* page = new QWidget;
    hint_->setAlignment(Qt::AlignCenter);
    auto* layout = new QVBoxLayout(page);
    layout->addStretch(2);
    layout->addWidget(hint_);
    layout->addWidget(chooseModel_, 0, Qt::AlignHCenter);
    layout->addStretch(3);
    return page;
}

QWidget* AnswerPanel::makeAnalysis() {
    chart_->setMinimumHeight(100);
    chart_->installEventFilter(this);
    breakdown_->setAccessibleName(tr("CEBaG breakdown"));
    breakdown_->setTextFormat(Qt::RichText);

    auto* page = new QWidget;
    auto* layout = new QVBoxLayout(page);
    layout->setContentsMargins(0, 4, 0, 0);
    layout->addWidget(heatmap_, 4);
    layout->addWidget(chart_, 1);
    layout->addWidget(breakdown_);
    return page;
}

QString AnswerPanel::question() const {
    return question_->text();
}

void AnswerPanel::setQuestion(const QString& question) {
    question_->setText(question);
    question_->setCursorPosition(0);
    updateControls();
}

void AnswerPanel::focusQuestion() {
    question_->setFocus();
    question_->selectAll();
}

void AnswerPanel::showCase(const CaseEntry& entry, const Standing& standing) {
    const Evidence* shown = entry.findings.shown();
    caseQuestion_ = qString(entry.source.question);
    evidence_ = shown && isMeasured(*shown) ? std::optional(*shown) : std::nullopt;
    ofRun_ = shown && entry.inRun;
    standing_ = standing;
    grounds_ = Grounds(entry.source);
    askWithoutImage_->setText(grounds_.say(tr("Ask with no image"), tr("Ask with no evidence")));
    streamed_.clear();
    marks_.clear();
    advice_->clear();
    reference_->setText(entry.source.reference
                            ? tr("Reference: %1").arg(qString(*entry.source.reference))
                            : QString());
    showWithoutImage(entry.findings.withoutImage);
    error_->hide();
    heatmap_->setCells(evidence_ ? cellsOf(evidence_->tokens, true) : QList<TokenCell>(), grounds_);
    drawScore();
    showAnswer(shown ? qString(shown->answer) : QString());
}

void AnswerPanel::showWithoutImage(const std::optional<std::string>& answer) {
    const QString text = answer && !answer->empty() ? qString(*answer) : tr("(nothing)");
    withoutImage_->setText(answer ? tr("%1: %2").arg(grounds_.withNone(), text) : QString());
    updateControls();
}

void AnswerPanel::showAdvice(const QList<MarkRow>& rows, const QString& words) {
    if (evidence_ && std::exchange(marks_, rows) != rows) {
        heatmap_->setCells(cellsOf(evidence_->tokens, true, rows), grounds_);
    }
    QStringList lines = words.split('\n');
    for (QString& line : lines) {
        line =
            fontMetrics().elidedText(line, Qt::ElideRight, 150 * fontMetrics().averageCharWidth());
    }
    advice_->setText(lines.join('\n'));
    advice_->setToolTip(advice_->text() == words ? QString() : literally(words));
    updateControls();
}

void AnswerPanel::showAnswer(const QString& text) {
    answer_->setPlainText(text);
    // Read back, because the box normalises line ends and non-breaking spaces.
    shownAnswer_ = answer_->toPlainText();
    updateControls();
}

void AnswerPanel::startAnswer() {
    evidence_.reset();
    streamed_.clear();
    marks_.clear();
    advice_->clear();
    error_->hide();
    heatmap_->setCells({}, grounds_);
    drawScore();
    showAnswer({});
}

void AnswerPanel::addToken(const AnswerToken& token) {
    streamed_.push_back(token);
    heatmap_->setCells(cellsOf(streamed_, false), grounds_);
    showAnswer(token.stop || token.isThought()
                   ? shownAnswer_
                   : (shownAnswer_ + qString(token.text)).remove(QRegularExpression("^\\s+")));
    answer_->moveCursor(QTextCursor::End);
}

void AnswerPanel::keepEdit(const QString& answer) {
    error_->hide();
    answer_->setPlainText(answer);
}

void AnswerPanel::showError(const Error& error) {
    error_->say(error);
}

void AnswerPanel::hideError() {
    error_->hide();
}

void AnswerPanel::setScope(const QString& scope) {
    scope_->setText(scope);
    updateControls();
}

void AnswerPanel::setActivity(Activity activity) {
    activity_ = activity;
    updateControls();
}

void AnswerPanel::drawScore() {
    breakdown_->setText(evidence_ ? breakdownOf(*evidence_, grounds_, standing_, palette())
                                  : QString());
    drawChart();
}

void AnswerPanel::drawChart() {
    if (evidence_) {
        chart_->replaceChart(tokenChart(*evidence_, grounds_, palette(),
                                        heatmap_->heatmap().smallFont(), chart_->width()));
    }
    chart_->chart()->setVisible(evidence_.has_value());
}

bool AnswerPanel::answerIsTouched() const {
    return answer_->toPlainText() != shownAnswer_;
}

bool AnswerPanel::questionIsTouched() const {
    return question_->text().simplified() != caseQuestion_.simplified();
}

QString AnswerPanel::hint() const {
    if (ofRun_ && !answerIsTouched() && !questionIsTouched()) {
        return tr("The run has this answer, but not its tokens' log-probabilities with and without "
                  "the image.");
    }
    switch (activity_) {
    case Activity::NoModel:
        return tr("No model is loaded yet.");
    case Activity::LoadingModel:
        return tr("The model is being made ready. Its progress is in the bar below.");
    case Activity::Busy:
        return grounds_.say(tr("The model is looking at the image…"),
                            tr("The model is reading the evidence…"));
    case Activity::Idle:
        break;
    }
    if (answerIsTouched() && !answer_->toPlainText().isEmpty() && !questionIsTouched()) {
        return tr("Press Enter, or Score my edit, to see how the model rates this wording.");
    }
    return question_->text().isEmpty()
               ? tr("Type a question above and press Enter.")
               : tr("Press Ask to see the answer, each token's confidence, and the CEBaG score.");
}

void AnswerPanel::updateControls() {
    const bool busy = activity_ == Activity::Busy;
    const bool idle = activity_ == Activity::Idle;
    const bool edited =
        answerIsTouched() || (evidence_ && !ofRun_ && evidence_->stop == StopReason::Given);
    ask_->setText(busy ? tr("Cancel") : tr("Ask"));
    ask_->setEnabled(activity_ != Activity::LoadingModel);
    const QString whose = ofRun_ ? tr("Run's answer") : tr("Model's answer");
    answerTitle_->setText(edited ? tr("Your answer") : whose);
    answer_->setReadOnly(busy);
    score_->setVisible(answerIsTouched() ||
                       (questionIsTouched() && !shownAnswer_.isEmpty() && edited));
    score_->setEnabled(idle);
    restore_->setVisible(edited);
    restore_->setEnabled(!busy);
    askWithoutImage_->setEnabled(idle);
    chooseModel_->setVisible(activity_ == Activity::NoModel && !ofRun_);
    hint_->setText(hint());

    // What belongs to other words than those on the screen is put away until they match again.
    reference_->setVisible(!reference_->text().isEmpty() && !questionIsTouched());
    withoutImage_->setVisible(!withoutImage_->text().isEmpty() && !questionIsTouched());
    scope_->setVisible(!scope_->text().isEmpty() && !questionIsTouched());
    const bool analysed =
        (evidence_ || !streamed_.empty()) && !answerIsTouched() && !questionIsTouched();
    const std::string thought = thoughtOf(evidence_ ? evidence_->tokens : streamed_);
    thought_->setText(tr("Thinking, not scored: %1").arg(qString(thought).simplified()));
    advice_->setVisible(analysed && !advice_->text().isEmpty());
    thought_->setVisible(analysed && !thought.empty());
    stack_->setCurrentIndex(analysed ? AnalysisPage : HintPage);
    Q_EMIT wordsChanged();
}

bool AnswerPanel::eventFilter(QObject* watched, QEvent* event) {
    if (event->type() == QEvent::ShortcutOverride) {
        // On X11 a text box takes these for itself, as editing keys that few people know.
        const QKeyCombination keys = static_cast<QKeyEvent*>(event)->keyCombination();
        if (keys == (Qt::CTRL | Qt::Key_E) || keys == (Qt::CTRL | Qt::Key_H)) {
            return true;
        }
    } else if (watched == chart_ && event->type() == QEvent::Resize) {
        const auto* resize = static_cast<QResizeEvent*>(event);
        if (resize->size().width() != resize->oldSize().width()) {
            drawChart();
        }
    } else if (watched == answer_ && event->type() == QEvent::KeyPress) {
        const auto* key = static_cast<QKeyEvent*>(event);
        if ((key->key() == Qt::Key_Return || key->key() == Qt::Key_Enter) &&
            !key->modifiers().testFlag(Qt::ShiftModifier)) {
            if (score_->isVisible()) {
                score_->click();
            }
            return true;
        }
    }
    return QWidget::eventFilter(watched, event);
}

void AnswerPanel::changeEvent(QEvent* event) {
    if (event->type() == QEvent::PaletteChange) {
        drawScore();
    }
    QWidget::changeEvent(event);
}

} // namespace cebag::ui
