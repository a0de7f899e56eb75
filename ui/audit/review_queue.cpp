#include "ui/audit/review_queue.h"

#include "core/audit/summary.h"
#include "core/experiment/auditor.h"
#include "ui/audit/verdict_style.h"
#include "ui/figures/convert.h"
#include "ui/session/verdict.h"

#include <QGuiApplication>

#include <format>

namespace cebag::ui {

namespace {

enum QueueColumn { RiskColumn, ActionColumn, ReviewColumn, QuestionColumn, QueueColumns };

} // namespace

void ReviewQueue::setRun(const RunPointer& run) {
    const std::shared_ptr<const Run> stored = run && run->report ? run->report->run : nullptr;
    if (run == open_ && stored == run_ && !trials_.empty()) {
        Q_EMIT dataChanged(index(0, ReviewColumn), index(rowCount() - 1, ReviewColumn));
        return;
    }
    AuditTally tally;
    std::vector<std::pair<double, std::size_t>> ranked;
    for (std::size_t at = 0; stored && at < stored->trials.size(); ++at) {
        if (const Audit* audit = auditIn(stored->trials[at])) {
            tally.add(*audit);
            ranked.emplace_back(-priorityOf(*audit), at);
        }
    }
    std::ranges::sort(ranked);
    std::vector<std::size_t> trials;
    std::ranges::copy(ranked | std::views::values, std::back_inserter(trials));
    const bool reordered = run != open_ || trials != trials_;
    if (reordered) {
        beginResetModel();
    }
    open_ = run;
    run_ = stored;
    trials_ = std::move(trials);
    tally_ = tally.lines();
    if (reordered) {
        endResetModel();
    } else if (!trials_.empty()) {
        Q_EMIT dataChanged(index(0, 0), index(rowCount() - 1, QueueColumns - 1));
    }
}

int ReviewQueue::rowOf(std::size_t trial) const {
    const auto found = std::ranges::find(trials_, trial);
    return found == trials_.end() ? -1 : static_cast<int>(found - trials_.begin());
}

std::optional<bool> ReviewQueue::reviewOf(std::size_t trial) const {
    return open_->reviews.contains(trial) ? open_->reviews.at(trial) : run_->trials[trial].review;
}

AuditedAnswer ReviewQueue::answerAt(int row) const {
    const std::size_t trial = trialAt(row);
    AuditedAnswer audited = auditedOf(run_->trials[trial]);
    audited.review = reviewOf(trial);
    if (open_->claimReviews.contains(trial)) {
        audited.claimReviews = open_->claimReviews.at(trial);
    }
    return audited;
}

int ReviewQueue::nextToReview(int row) const {
    for (int step = 0; step < rowCount(); ++step) {
        if (const int next = (row + step) % rowCount(); !reviewOf(trialAt(next))) {
            return next;
        }
    }
    return -1;
}

std::vector<std::pair<std::string, std::string>> ReviewQueue::summary() const {
    auto lines = tally_;
    const auto reviewed = std::ranges::count_if(
        trials_, [this](std::size_t trial) { return reviewOf(trial).has_value(); });
    lines.emplace_back("Reviewed", std::format("{} of {}", reviewed, trials_.size()));
    return lines;
}

int ReviewQueue::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(trials_.size());
}

int ReviewQueue::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : QueueColumns;
}

QVariant ReviewQueue::data(const QModelIndex& index, int role) const {
    if (!index.isValid()) {
        return {};
    }
    const Trial& trial = run_->trials[trialAt(index.row())];
    const Audit& audit = *auditIn(trial);
    if (role == Qt::ForegroundRole && index.column() == ActionColumn) {
        return colourOf(audit.action, QGuiApplication::palette());
    }
    if (role == Qt::ToolTipRole) {
        return literally(qString(trial.question + '\n' + audit.reason));
    }
    if (role != Qt::DisplayRole) {
        return {};
    }
    const std::optional<bool> review = reviewOf(trialAt(index.row()));
    switch (index.column()) {
    case RiskColumn:
        return audit.risk ? qString(riskInWords(*audit.risk)) : QString("–");
    case ActionColumn:
        return qString(titleOf(audit.action));
    case ReviewColumn:
        return review ? verdictOf(review) : QString();
    default:
        return qString(trial.question.empty() ? trial.seen->evidence.answer : trial.question)
            .simplified();
    }
}

QVariant ReviewQueue::headerData(int section, Qt::Orientation orientation, int role) const {
    const QStringList names{tr("Risk"), tr("Action"), tr("You"), tr("Question")};
    return orientation == Qt::Horizontal && role == Qt::DisplayRole ? names.value(section)
                                                                    : QVariant();
}

} // namespace cebag::ui
