#pragma once

#include "core/audit/export.h"
#include "ui/benchmark/open_run.h"

#include <QAbstractTableModel>

namespace cebag::ui {

/// A run's audited answers, the riskiest first.
class ReviewQueue : public QAbstractTableModel {
    Q_OBJECT

public:
    /// With the reviews that its report has yet to catch up with. Null for none.
    void setRun(const RunPointer& run);

    /// The index in its run of the trial in a row.
    std::size_t trialAt(int row) const { return trials_.at(static_cast<std::size_t>(row)); }
    /// -1 if it is not listed.
    int rowOf(std::size_t trial) const;
    AuditedAnswer answerAt(int row) const;
    /// The first from this row on, and then from the top, that has no review; -1 if all have.
    int nextToReview(int row) const;

    /// Counts and ACHMI over the run, and how many have been reviewed.
    std::vector<std::pair<std::string, std::string>> summary() const;

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    std::optional<bool> reviewOf(std::size_t trial) const;

    RunPointer open_;
    std::shared_ptr<const Run> run_;
    std::vector<std::size_t> trials_;
    std::vector<std::pair<std::string, std::string>> tally_;
};

} // namespace cebag::ui
