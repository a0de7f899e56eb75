#pragma once

#include "core/report/plot.h"
#include "core/risk/assessment.h"

#include <QWidget>

class QLabel;
class QTabWidget;

namespace cebag::ui {

class PlotView;
class TextTableView;
class ThresholdTable;

/// An assessment's plots and tables, with a threshold that the user can move.
class AssessmentView : public QWidget {
    Q_OBJECT

public:
    AssessmentView();

    /// The threshold goes to the model's own.
    void setAssessment(std::shared_ptr<const Assessment> assessment);
    double threshold() const { return threshold_; }

Q_SIGNALS:
    void thresholdMoved();
    /// The highest risk first.
    void inspectWanted(const QString& title, const std::vector<std::size_t>& trials);

private:
    enum Tab { Calibrators, Signals, Transfer };

    void showThreshold();
    void showTab();
    void inspect(const QString& title, const std::function<bool(double, bool)>& wanted);

    std::shared_ptr<const Assessment> assessment_;
    std::vector<Answering> cuts_;
    double threshold_ = 0;
    QLabel* figures_;
    PlotView* reliability_;
    PlotView* coverage_;
    ThresholdTable* cells_;
    QTabWidget* tabs_;
    std::array<TextTableView*, 3> tables_{};
    QStringList captions_;
    QLabel* caption_;
};

} // namespace cebag::ui
