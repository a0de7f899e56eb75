#include "core/experiment/runner.h"

#include "core/experiment/fitting.h"
#include "core/experiment/settings.h"
#include "core/risk/token_labels.h"

#include <algorithm>

namespace cebag {

namespace {

std::shared_ptr<const Brief> briefOf(const std::shared_ptr<RunFile>& file, Toolkit toolkit,
                                     ImagesById images, const Registry& registry) {
    const RunHeader header = file->header();
    return std::make_shared<const Brief>(file, registry, std::move(toolkit), std::move(images),
                                         header, protocolOf(header));
}

bool mustTakeTurns(const Brief& brief, const Demand& model, const engine::Options& options) {
    std::vector<Demand> demands = demandsOf(brief.toolkit, brief.registry, options);
    if (!brief.sources.empty()) {
        demands.push_back(model);
    }
    return demands.size() > 1 && !fitTogether(demands, options);
}

} // namespace

Runner::Runner(const std::shared_ptr<RunFile>& file, Toolkit toolkit, ImagesById images,
               const Demand& model, const engine::Options& options, const Registry& registry)
    : brief_(briefOf(file, std::move(toolkit), std::move(images), registry)),
      schedule_(*brief_, mustTakeTurns(*brief_, model, options), forEachDevice(options).size()),
      station_(brief_, forEachDevice(options).front()),
      unfitted_(tokenDetectorsIn(brief_->header, registry)) {
    if (schedule_.done()) {
        file->inspect([this](const Run& run) {
            std::erase_if(unfitted_,
                          [&](const DetectorInfo& info) { return !lacksFitting(run, info); });
        });
    }
    const std::vector<engine::Options> devices = forEachDevice(options);
    for (const engine::Options& further : std::span(devices).subspan(1)) {
        lanes_.emplace_back(brief_, further);
    }
}

RunProgress Runner::progress() const {
    RunProgress progress = schedule_.progress();
    progress.fitting = schedule_.done() && !unfitted_.empty() ? unfitted_.front().title : "";
    return progress;
}

void Runner::perform(Station& station, const Task& task, Model* model,
                     const std::stop_token& stop) {
    try {
        schedule_.end(task, station.perform(task, model, stop));
    } catch (...) {
        schedule_.end(task, std::nullopt);
        throw;
    }
}

void Runner::setToWork(Lane& lane, const std::optional<ModelSource>& source) {
    if (lane.working.exchange(true)) {
        return;
    }
    lane.worker.post(
        [this, &lane, source](std::unique_ptr<Model>& model, const std::stop_token& stop) {
            try {
                if (!model && source && needsModel()) {
                    model = std::make_unique<Model>(brief_->registry, *source,
                                                    lane.station.options(), nullptr, stop);
                }
                for (std::optional<Task> task; stepping_ && (task = schedule_.claim());) {
                    perform(lane.station, *task, model.get(), stop);
                }
            } catch (...) {
                const std::scoped_lock lock(mutex_);
                failure_ = std::current_exception();
            }
            lane.working = false;
        });
}

void Runner::step(Model* model, const std::stop_token& stop) {
    if (const std::scoped_lock lock(mutex_); failure_) {
        std::rethrow_exception(std::exchange(failure_, nullptr));
    }
    if (schedule_.done() && !unfitted_.empty()) {
        refit(*brief_->file, unfitted_.front(), brief_->registry,
              {station_.options().threads, stop});
        unfitted_.erase(unfitted_.begin());
        return;
    }
    stepping_ = true;
    try {
        for (Lane& lane : lanes_) {
            setToWork(lane, model ? std::optional(model->info().source) : std::nullopt);
        }
        if (const std::optional<Task> task = schedule_.await(stop)) {
            perform(station_, *task, model, stop);
        }
    } catch (...) {
        stepping_ = false;
        throw;
    }
    stepping_ = false;
}

} // namespace cebag
