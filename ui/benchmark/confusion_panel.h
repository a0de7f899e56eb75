#pragma once

#include "ui/benchmark/open_run.h"
#include "ui/widgets/threshold_table.h"

namespace cebag::ui {

/// A threshold on one detector, and what it would flag.
class ConfusionPanel : public ThresholdTable {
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
};

} // namespace cebag::ui
