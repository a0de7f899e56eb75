#pragma once

#include "core/experiment/station.h"
#include "core/inference/worker.h"

#include <atomic>
#include <list>

namespace cebag {

/// Collects what a run lacks, one stage of one block at a time. A step is committed whole or not at
/// all, so one that is stopped or fails is simply taken again. Use it on the model's thread.
class Runner {
public:
    /// `model` is what the answering model asks of a device. The options must have been resolved.
    Runner(const std::shared_ptr<RunFile>& file, Toolkit toolkit, ImagesById images,
           const Demand& model, const engine::Options& options, const Registry& registry);

    const std::shared_ptr<RunFile>& file() const { return brief_->file; }
    bool done() const { return schedule_.done() && unfitted_.empty(); }
    /// Whether step() must be given the answering model.
    bool needsModel() const { return schedule_.needsModel(); }
    RunProgress progress() const;

    /// Does one task on the first device. Each further device has a worker of its own, with its
    /// own copy of the model, which takes tasks for as long as a step is under way. When the
    /// tasks are done, a step trains one token detector.
    void step(Model* model, const std::stop_token& stop);

private:
    struct Lane {
        Lane(std::shared_ptr<const Brief> brief, const engine::Options& options)
            : station(std::move(brief), options) {}

        Station station;
        std::atomic<bool> working = false;
        Worker worker;
    };

    void perform(Station& station, const Task& task, Model* model, const std::stop_token& stop);
    void setToWork(Lane& lane, const std::optional<ModelSource>& source);

    std::shared_ptr<const Brief> brief_;
    Schedule schedule_;
    Station station_;
    std::vector<DetectorInfo> unfitted_;
    std::atomic<bool> stepping_ = false;
    std::mutex mutex_;
    std::exception_ptr failure_; ///< Of a lane, until a step throws it.
    std::list<Lane> lanes_;      ///< Last, so that their threads end before anything that they use.
};

} // namespace cebag
