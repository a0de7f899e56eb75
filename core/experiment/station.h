#pragma once

#include "core/experiment/schedule.h"
#include "core/inference/model.h"

namespace cebag {

/// Does a run's tasks on one device. Use it on the thread of that device's models.
class Station {
public:
    Station(std::shared_ptr<const Brief> brief, engine::Options options);

    const engine::Options& options() const { return options_; }

    /// Commits the task whole or not at all, and returns the seconds that it took. `model` may be
    /// null for a task that takes none.
    double perform(const Task& task, Model* model, const std::stop_token& stop);

private:
    /// The trials of a block that have not failed, in the order of their ids.
    using Batch = std::vector<std::pair<std::size_t, Trial>>;
    using Seconds = std::map<Stage, double>;

    /// Empty if it has none. Throws an Error if this machine does not have it.
    std::string passageOf(const Trial& trial) const;
    /// Each is loaded when it is first wanted.
    Services& helper(bool judge, const std::stop_token& stop);

    /// Each trial's question, with those on one image together.
    std::vector<std::pair<Trial*, Posed>> pose(Batch& batch, const Model& model,
                                               const std::stop_token& stop) const;
    Seconds trace(Batch& batch, Model& model, const std::stop_token& stop);
    Seconds markWords(Batch& batch, const std::stop_token& stop);
    Seconds answer(Batch& batch, Model& model, const std::stop_token& stop);
    Seconds draw(Batch& batch, Stage stage, Model& model, const std::stop_token& stop);
    void drawOn(std::span<const std::vector<Trial*>> groups, Stage stage, Model& model,
                const std::stop_token& stop);
    Seconds cluster(Batch& batch, const std::stop_token& stop);
    Seconds measureSignals(Batch& batch, const std::stop_token& stop);
    Seconds audit(Batch& batch, const std::stop_token& stop);
    Seconds label(Batch& batch, const std::stop_token& stop);

    std::shared_ptr<const Brief> brief_;
    engine::Options options_;
    std::unique_ptr<Services> nli_;
    std::unique_ptr<Services> judge_;
    std::unique_ptr<Services> spanHelpers_;
};

} // namespace cebag
