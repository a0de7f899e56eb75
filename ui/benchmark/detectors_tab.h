#pragma once

#include "core/report/plot.h"
#include "ui/benchmark/open_run.h"
#include "ui/session/background.h"

#include <QWidget>

#include <array>
#include <set>

class QComboBox;

namespace cebag::ui {

class ConfusionPanel;
class PlotView;
class TextTableView;

/// Two plots, the table that is their key, and the confusion matrix of its current detector.
class DetectorsTab : public QWidget {
    Q_OBJECT

public:
    DetectorsTab();

    /// `leftOut` are unticked, and not plotted.
    void setReport(std::shared_ptr<const Report> report, std::set<std::string> leftOut);

Q_SIGNALS:
    void ticked(const std::set<std::string>& leftOut);
    void inspectWanted(const cebag::ui::Selection& selection);

protected:
    void changeEvent(QEvent* event) override;

private:
    struct Pane {
        QComboBox* kind = nullptr;
        PlotView* view = nullptr;
        std::shared_ptr<const Report> plotted; ///< What its points refer to.
        Latest request;
    };

    QWidget* makePane(Pane& pane, PlotKind kind, const QString& name);
    PlotKind kindOf(const Pane& pane) const;
    std::string currentDetector() const;
    void showKey();
    void plot(Pane& pane);
    void showMarks();

    std::shared_ptr<const Report> report_;
    std::array<Pane, 2> panes_;
    TextTableView* table_;
    ConfusionPanel* confusion_;
    std::set<std::string> hidden_;
};

} // namespace cebag::ui
