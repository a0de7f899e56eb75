#include "ui/benchmark/confusion_panel.h"

#include "ui/figures/convert.h"

namespace cebag::ui {

ConfusionPanel::ConfusionPanel()
    : ThresholdTable({tr("Flagged"), tr("Not flagged")}, {tr("Hallucinated"), tr("Correct")},
                     {tr("Caught"), tr("Missed"), tr("False alarms"), tr("Passed")}) {
    connect(this, &ThresholdTable::cellClicked, this, &ConfusionPanel::inspect);
    connect(this, &ThresholdTable::slid, this, [this] {
        chosen_[detector_->name] = cuts_.at(place()).threshold;
        showCounts();
    });
    setDetector(nullptr, {});
}

void ConfusionPanel::setDetector(std::shared_ptr<const Report> report, const std::string& name) {
    report_ = std::move(report);
    detector_ = report_ ? report_->find(name) : nullptr;
    cuts_ = detector_ != nullptr ? detector_->ranking.flagged() : std::vector<Flagged>();
    std::ranges::reverse(cuts_);
    // At first it flags as many as are hallucinated, which is not fitted to which ones they are.
    const auto cut = std::ranges::find_if(cuts_, [&](const Flagged& one) {
        return chosen_.contains(name)
                   ? one.threshold >= chosen_.at(name)
                   : one.hallucinated + one.right <= report_->counts.hallucinated;
    });
    setPlaces(cuts_.size(), static_cast<std::size_t>(cut - cuts_.begin()));
    showCounts();
}

std::optional<QPointF> ConfusionPanel::rates() const {
    if (cuts_.empty() || cuts_.front().right == 0 || cuts_.front().hallucinated == 0) {
        return std::nullopt;
    }
    const Flagged& cut = cuts_.at(place());
    return QPointF(static_cast<double>(cut.right) / static_cast<double>(cuts_.front().right),
                   static_cast<double>(cut.hallucinated) /
                       static_cast<double>(cuts_.front().hallucinated));
}

void ConfusionPanel::showCounts() {
    const Flagged all = cuts_.empty() ? Flagged() : cuts_.front();
    const Flagged cut = cuts_.empty() ? Flagged() : cuts_.at(place());
    const std::array counts{cut.hallucinated, all.hallucinated - cut.hallucinated, cut.right,
                            all.right - cut.right};
    if (cuts_.empty()) {
        setCounts(tr("No scored, labelled case yet"), counts, {});
    } else {
        setCounts(
            tr("Flag if %1 ≥ %2").arg(qString(detector_->title), formatNumber(cut.threshold, 3)),
            counts,
            tr("Sensitivity %1, specificity %2. Of the answers not flagged, %3 are hallucinated.")
                .arg(percent(counts[0], all.hallucinated), percent(counts[3], all.right),
                     percent(counts[1], counts[1] + counts[3])));
    }
    Q_EMIT moved();
}

void ConfusionPanel::inspect(std::size_t cell) {
    const Confusion all = confusionOf(*report_, *detector_, cuts_.at(place()).threshold);
    const std::array cells{&all.caught, &all.missed, &all.falseAlarms, &all.passed};
    Q_EMIT inspectWanted(
        {tr("%1 by %2").arg(nameOf(cell), qString(detector_->title)), report_, *cells.at(cell)});
}

} // namespace cebag::ui
