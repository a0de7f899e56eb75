#pragma once

#include "core/experiment/consulting.h"
#include "ui/figures/token_cells.h"
#include "ui/inspect/case_entry.h"

#include <QObject>

namespace cebag::ui {

class AnswerPanel;
class Conversation;
class DetectorSession;
class ModelService;

/// Gives Inspect's answer its rows of marks and its guided answers: a run's own, out of fold, or
/// else those of the trained detectors that are in use.
class Adviser : public QObject {
    Q_OBJECT

public:
    Adviser(const DetectorSession& session, ModelService& service, const Conversation& conversation,
            AnswerPanel& panel);
    ~Adviser() override;

    const QList<MarkRow>& rows() const { return rows_; }
    /// What has come so far stays.
    void stop();

private:
    struct Subject {
        EntryPointer entry;
        std::shared_ptr<const States> states; ///< New with each asking.
        std::vector<TrainedPointer> detectors;

        bool operator==(const Subject&) const = default;
    };

    void followCase();
    void takeFromRun(const RunCase& inRun);
    void consult(const Evidence& answer);
    /// Then, if there is a `next`, the same for that.
    void ask(const Evidence& answer, const Advisers& advisers, const Advisers& next);
    void take(const Counsel& counsel, const std::string& plain);
    void showAdvice() const;

    const DetectorSession* session_;
    ModelService* service_;
    const Conversation* conversation_;
    AnswerPanel* panel_;
    Subject subject_;
    QList<MarkRow> rows_;
    QStringList lines_;
    std::stop_source asking_{std::nostopstate}; ///< With no state while nothing is awaited.
};

} // namespace cebag::ui
