#pragma once

#include "ui/figures/breakdown.h"
#include "ui/figures/token_cells.h"
#include "ui/inspect/case_entry.h"

#include <QWidget>

#include <optional>
#include <vector>

class QLabel;
class QLineEdit;
class QPlainTextEdit;
class QPushButton;
class QStackedWidget;

namespace cebag::ui {

class Banner;
class ChartView;
class HeatmapView;

/// The question, the answer and its analysis. It shows what it is given and says what the user
/// wants; Conversation decides.
class AnswerPanel : public QWidget {
    Q_OBJECT

public:
    enum class Activity { NoModel, LoadingModel, Idle, Busy };

    AnswerPanel();

    QString question() const;
    void setQuestion(const QString& question);
    void focusQuestion();
    /// Whether the user has changed the box since the case was shown.
    bool questionIsTouched() const;
    bool answerIsTouched() const;
    bool showsEvidence() const { return evidence_.has_value(); }

    /// Shows a case's reference and findings, in place of anything that was streaming.
    void showCase(const CaseEntry& entry, const Standing& standing);
    void showWithoutImage(const std::optional<std::string>& answer);
    /// Rows of marks for the answer on show, and what else trained detectors say of it. They last
    /// until another is shown.
    void showAdvice(const QList<MarkRow>& rows, const QString& words);
    /// Empties the answer, ready for addToken().
    void startAnswer();
    void addToken(const AnswerToken& token);
    /// Puts the user's own answer in the box while it is being scored.
    void keepEdit(const QString& answer);
    void showError(const Error& error);
    void hideError();
    /// Says how much of a study the model saw; empty for nothing.
    void setScope(const QString& scope);
    void setActivity(Activity activity);

    bool eventFilter(QObject* watched, QEvent* event) override;

Q_SIGNALS:
    void askWanted();
    void cancelWanted();
    void scoreWanted(const QString& answer);
    void restoreWanted();
    void withoutImageWanted();
    void modelWanted();
    /// The question or the answer may have been touched, or put back.
    void wordsChanged();

protected:
    void changeEvent(QEvent* event) override;

private:
    QWidget* makeAnalysis();
    QWidget* makeHint();
    void showAnswer(const QString& text);
    void drawScore();
    void drawChart();
    void updateControls();
    QString hint() const;

    QLineEdit* question_;
    QPushButton* ask_;
    QLabel* answerTitle_;
    QPlainTextEdit* answer_;
    QPushButton* score_;
    QPushButton* restore_;
    QPushButton* askWithoutImage_;
    QLabel* reference_;
    QLabel* withoutImage_;
    QLabel* advice_;
    QLabel* thought_;
    QLabel* scope_;
    Banner* error_;
    QStackedWidget* stack_;
    QLabel* hint_;
    QPushButton* chooseModel_;
    HeatmapView* heatmap_;
    ChartView* chart_;
    QLabel* breakdown_;

    Activity activity_ = Activity::NoModel;
    QString caseQuestion_;
    std::optional<Evidence> evidence_;
    Grounds grounds_;
    bool ofRun_ = false;
    Standing standing_;
    std::vector<AnswerToken> streamed_;
    QList<MarkRow> marks_;
    QString shownAnswer_; ///< What the box held before the user touched it.
};

} // namespace cebag::ui
