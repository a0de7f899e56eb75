#include "ui/benchmark/run_queue.h"

#include "ui/figures/convert.h"
#include "ui/session/background.h"
#include "ui/session/workshop.h"

namespace cebag::ui {

RunQueue::RunQueue(ModelService& service, RunShelf& shelf, Registry registry, hub::Settings hub,
                   ImageIndex index)
    : service_(&service),
      shelf_(&shelf),
      registry_(std::move(registry)),
      hub_(std::move(hub)),
      index_(std::move(index)) {
    connect(service_, &ModelService::gaveWay, this, [this] {
        if (state_ == State::Stepping) {
            step();
        }
    });
    connect(service_, &ModelService::loadFailed, this, [this] {
        if (state_ == State::LoadingModel) {
            end(std::nullopt); // The service has said why.
        }
    });
    // Queued, so that the service has finished saying what happened.
    connect(
        service_, &ModelService::changed, this,
        [this] {
            const bool wrong = !isIdle() && otherModelFor(jobs_.front());
            if (state_ == State::LoadingModel && !service_->isLoading()) {
                wrong ? say(State::Paused, tr("Paused"), share_) : start();
            } else if (state_ == State::Stepping && wrong) {
                pause();
            }
        },
        Qt::QueuedConnection);
}

RunQueue::~RunQueue() {
    stop_.request_stop();
}

std::optional<ModelChoice> RunQueue::otherModelFor(const Job& job) const {
    const Experiment& experiment = job.experiment;
    const std::optional<ModelInfo>& loaded = service_->model();
    const bool same =
        loaded && loaded->options == experiment.options &&
        (loaded->name == experiment.model || locationOf(loaded->source) == experiment.model);
    if (experiment.model.empty() || same) {
        return std::nullopt;
    }
    return ModelChoice{experiment.model, experiment.options};
}

QString RunQueue::activity() const {
    return isIdle() ? QString() : jobs_.front().run->activity;
}

void RunQueue::say(State state, const QString& activity, double share) {
    state_ = state;
    share_ = share;
    shelf_->setActivity(jobs_.front().run, activity);
    Q_EMIT changed();
}

void RunQueue::add(Job job) {
    shelf_->setActivity(job.run, tr("Waiting"));
    jobs_.push_back(std::move(job));
    if (state_ == State::Idle) {
        next();
    }
}

void RunQueue::next() {
    if (isIdle()) {
        Q_EMIT changed();
        Q_EMIT finished(std::exchange(finished_, {}));
        return;
    }
    Q_EMIT started(jobs_.front().run);
    if (const std::optional<ModelChoice> model = otherModelFor(jobs_.front())) {
        service_->load(*model);
        say(State::LoadingModel, tr("Loading the model"), share_);
    } else {
        start();
    }
}

Workshop RunQueue::workshopFor(const Job& job, const std::shared_ptr<QStringList>& notes) {
    const std::stop_token stop = stop_.get_token();
    const auto show = [this, stop](const QString& activity, double share) {
        deliver(this, stop, [=, this] { say(State::Starting, activity, share); });
    };
    Workshop workshop =
        workshopOf({registry_, hub_, index_, job.downloads, job.experiment.options}, show, stop);
    workshop.onUnreadable = [notes](const Error& error) {
        notes->append(qString(error.cause()) + ' ' + tr("Its cases count as failed."));
    };
    workshop.onSkipped = [notes](const Error& error) { notes->append(qString(error.what())); };
    return workshop;
}

void RunQueue::start() {
    if (runner_) {
        step();
        return;
    }
    say(State::Starting, tr("Starting"), 0);
    stop_ = {};
    const Job& job = jobs_.front();
    const auto notes = std::make_shared<QStringList>();
    const auto work =
        [job, shelf = shelf_, path = job.run->path, workshop = workshopFor(job, notes),
         model = service_->model().value_or(ModelInfo())]() -> std::shared_ptr<Runner> {
        const Experiment& experiment = job.experiment;
        if (job.dataset) {
            return startRun(
                experiment, casesOf(*job.dataset, experiment.dataset), model.source,
                {job.folder, true, [shelf](const auto& file) { return shelf->writerOf(file); }},
                workshop);
        }
        const std::shared_ptr<RunFile> file = shelf->writerOf(path);
        file->requireRun();
        return experiment.model.empty() ? labelRun(file, experiment.methods,
                                                   {engine::Precision::Auto, model.options.device,
                                                    model.options.threads},
                                                   workshop)
                                        : resumeRun(file, experiment.methods, model, workshop);
    };
    inBackground(
        this, work,
        [this, notes, stop = stop_.get_token()](const Result<std::shared_ptr<Runner>>& runner) {
            if (stop.stop_requested()) {
                return;
            }
            if (!runner.ok()) {
                end(runner.error());
                return;
            }
            runner_ = runner.value();
            shelf_->setPath(jobs_.front().run, runner_->file()->path());
            Q_EMIT noted(*notes);
            progress_ = runner_->progress();
            otherModelFor(jobs_.front()) ? say(State::Paused, tr("Paused"), 0) : step();
        },
        &pool_);
}

void RunQueue::step() {
    say(State::Stepping, qString(progress_.describe()),
        static_cast<double>(progress_.done) /
            static_cast<double>(std::max<std::size_t>(1, progress_.total)));
    const auto work = [runner = runner_, source = service_->model().value_or(ModelInfo()).source,
                       options = jobs_.front().experiment.options](Model* model,
                                                                   const std::stop_token& stop) {
        if (runner->needsModel() &&
            (!model || model->info().source != source || model->info().options != options)) {
            throw Error("The run's model is no longer loaded.", "Resume the run.");
        }
        if (!runner->done()) {
            runner->step(model, stop);
        }
        return std::pair(runner->progress(), runner->done());
    };
    stop_ = service_->workUntilAsked(
        [this, service = service_, work](Model* model, const std::stop_token& stop) {
            const auto outcome = attempt([&] { return work(model, stop); });
            // Through the service, which outlives its worker; the queue stops this before it goes.
            deliver(service, stop, [this, outcome] {
                if (!outcome.ok()) {
                    end(outcome.error());
                } else if (outcome.value().second) {
                    finished_.append(jobs_.front().run);
                    end(std::nullopt);
                } else {
                    if (outcome.value().first.done != progress_.done) {
                        shelf_->noteProgress(jobs_.front().run);
                    }
                    progress_ = outcome.value().first;
                    step();
                }
            });
        });
}

void RunQueue::pause() {
    if (canPause()) {
        stop_.request_stop();
        say(State::Paused, tr("Paused at %1 of %2").arg(progress_.done).arg(progress_.total),
            share_);
        shelf_->refresh(jobs_.front().run);
    }
}

void RunQueue::resume() {
    if (isPaused()) {
        next();
    }
}

void RunQueue::end(const std::optional<Error>& failure) {
    stop_.request_stop();
    const RunPointer run = jobs_.front().run;
    dropInBackground(std::pair(std::move(runner_), std::move(jobs_.front().dataset)));
    jobs_.pop_front();
    state_ = State::Idle;
    share_ = 0;
    shelf_->setActivity(run, {});
    run->path.empty() ? shelf_->remove(run) : shelf_->refresh(run);
    if (failure) {
        Q_EMIT failed(*failure);
    }
    next();
}

void RunQueue::cancel() {
    if (isIdle()) {
        return;
    }
    for (; jobs_.size() > 1; jobs_.pop_back()) {
        const RunPointer& run = jobs_.back().run;
        shelf_->setActivity(run, {});
        shelf_->remove(run->path.empty() ? run : nullptr);
    }
    const bool loading = state_ == State::LoadingModel;
    finished_.clear();
    end(std::nullopt);
    if (loading) {
        service_->cancelLoad();
    }
}

} // namespace cebag::ui
