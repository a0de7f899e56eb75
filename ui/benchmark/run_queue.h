#pragma once

#include "core/experiment/start.h"
#include "ui/benchmark/run_shelf.h"
#include "ui/session/model_service.h"

#include <deque>

namespace cebag::ui {

/// Takes runs through the window's model, one after another and a step at a time, so that a
/// question in Inspect goes first.
class RunQueue : public QObject {
    Q_OBJECT

public:
    struct Job {
        RunPointer run;
        /// Its options are resolved. For a run that has a file already only they, the methods and
        /// the model count, and the model is empty if labels are all that is wanted.
        Experiment experiment;
        std::shared_ptr<const Dataset> dataset; ///< Whole; null for such a run.
        std::filesystem::path folder;
        std::vector<std::string> downloads; ///< The helper models that the user agreed to fetch.
    };

    RunQueue(ModelService& service, RunShelf& shelf, Registry registry, hub::Settings hub,
             ImageIndex index);
    ~RunQueue() override;

    /// The model that the job needs in place of the loaded one; empty if it needs no other.
    std::optional<ModelChoice> otherModelFor(const Job& job) const;

    void add(Job job);
    void pause();
    void resume();
    /// What is finished stays in the files.
    void cancel();

    bool isIdle() const { return jobs_.empty(); }
    bool isPaused() const { return state_ == State::Paused; }
    bool canPause() const { return state_ == State::Stepping; }
    /// Of the run in hand, from 0 to 1.
    double share() const { return share_; }
    QString activity() const;

Q_SIGNALS:
    void changed();
    void started(const cebag::ui::RunPointer& run);
    /// The queue is empty again, and these were finished.
    void finished(const QList<cebag::ui::RunPointer>& runs);
    /// These two may name a file.
    void failed(const cebag::Error& error);
    void noted(const QStringList& notes);

private:
    enum class State { Idle, LoadingModel, Starting, Stepping, Paused };

    void next();
    void start();
    Workshop workshopFor(const Job& job, const std::shared_ptr<QStringList>& notes);
    void step();
    void end(const std::optional<Error>& failure);
    void say(State state, const QString& activity, double share);

    ModelService* service_;
    RunShelf* shelf_;
    const Registry registry_;
    const hub::Settings hub_;
    const ImageIndex index_;
    std::deque<Job> jobs_; ///< The first is in hand.
    QList<RunPointer> finished_;
    State state_ = State::Idle;
    double share_ = 0;
    RunProgress progress_;
    std::shared_ptr<Runner> runner_;
    std::stop_source stop_;
    QThreadPool pool_; ///< Last, so that its threads end before anything that they use.
};

} // namespace cebag::ui
