#pragma once

#include "ui/benchmark/open_run.h"

#include <QWidget>

#include <array>

class QLabel;
class QPushButton;
class QSlider;

namespace cebag::ui {

/// A threshold on one detector, and what it would flag.
class ConfusionPanel : public QWidget {
    Q_OBJECT

public:
    ConfusionPanel();

    /// Each detector keeps the threshold that the user gave it.
    void setDetector(std::shared_ptr<const Report> report, const std::string& name);
    /// The shares of right and of hallucinated answers that are flagged, as on the ROC curve.
    std::optional<QPointF> rates() const;

Q_SIGNALS:
    void moved();
    void inspectWanted(const cebag::ui::Selection& selection);

private:
    void showCounts();
    void inspect(std::size_t cell);

    std::shared_ptr<const Report> report_;
    const DetectorReport* detector_ = nullptr;
    std::vector<Flagged> cuts_; ///< The lowest threshold first.
    std::map<std::string, double> chosen_;
    QLabel* title_;
    QSlider* slider_;
    std::array<QPushButton*, 4> cells_{};
    QLabel* rates_;
};

} // namespace cebag::ui
