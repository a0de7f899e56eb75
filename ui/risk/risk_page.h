#pragma once

#include "core/risk/assessment.h"
#include "ui/benchmark/open_run.h"
#include "ui/session/background.h"

#include <QWidget>

class QComboBox;
class QLabel;
class QProgressBar;
class QPushButton;
class QStackedWidget;

namespace cebag::ui {

class AssessmentView;
class RiskSession;
class RunShelf;

/// Fits a risk model to a run, or holds the one in use against a run, and leads to more labels
/// where there are too few.
class RiskPage : public QWidget {
    Q_OBJECT

public:
    RiskPage(RunShelf& shelf, RiskSession& session);
    ~RiskPage() override;

    /// Null if there is none.
    RunPointer current() const;
    void select(const RunPointer& run);
    /// Null unless one is on show.
    const std::shared_ptr<const Assessment>& assessment() const { return assessment_; }

Q_SIGNALS:
    void inspectWanted(const cebag::ui::Selection& selection);
    void reviewWanted(const cebag::ui::RunPointer& run);
    void benchmarkWanted();
    void exportWanted(const std::shared_ptr<const cebag::Assessment>& assessment, double threshold);
    /// These two may name a file.
    void said(const QString& status);
    void failed(const cebag::Error& error);

protected:
    void showEvent(QShowEvent* event) override;

private:
    QLayout* makeCommands();
    QWidget* makeGuide();
    void followRun();
    void fit();
    void start(const QString& doing, std::function<Assessment(const std::stop_token&)> work);
    /// Its model becomes the one in use.
    void showAssessment(std::shared_ptr<const Assessment> assessment);
    void freezeThreshold();
    void chooseFile(bool saving);
    QString guidance() const;
    void showState();

    RunShelf* shelf_;
    RiskSession* session_;
    QComboBox* runs_;
    QComboBox* basis_;
    QPushButton* fit_;
    QPushButton* freeze_;
    QPushButton* export_;
    QPushButton* save_;
    QPushButton* close_;
    QStackedWidget* stack_;
    QLabel* guide_;
    QProgressBar* labelled_;
    QPushButton* review_;
    AssessmentView* view_;

    /// What is on show, or being made, is of this report and this model.
    std::shared_ptr<const Report> report_;
    std::shared_ptr<const RiskModel> model_;
    std::shared_ptr<const Assessment> assessment_;
    bool fitting_ = false;
    std::weak_ptr<const Report> counted_;
    Shortfall shortfall_; ///< Of that.
    QString doing_;
    QString refusal_;
    std::stop_source working_;
    QThreadPool pool_; ///< Last, so that its thread ends first.
};

} // namespace cebag::ui
