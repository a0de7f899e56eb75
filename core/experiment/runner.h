#pragma once

#include "core/experiment/toolkit.h"
#include "core/imaging/image_cache.h"
#include "core/inference/model.h"
#include "core/runs/run_file.h"

#include <chrono>
#include <deque>
#include <map>
#include <memory>

namespace cebag {

struct RunProgress {
    std::size_t done = 0; ///< Cases with no work left.
    std::size_t total = 0;
    double casesPerSecond = 0; ///< Since this start; 0 until a block has been finished.

    /// "Case 37 of 451, 4.2 a second, 1:38 left".
    std::string describe() const;
};

/// Collects what a run lacks, one stage of one block at a time. A step is committed whole or not at
/// all, so one that is stopped or fails is simply taken again. Use it on the model's thread.
class Runner {
public:
    /// By the trial's id. Without any, only what needs no answering model is done.
    using ImagesById = std::map<std::string, Sources>;

    Runner(std::shared_ptr<RunFile> file, Toolkit toolkit, ImagesById images,
           engine::Options options, const Workshop& workshop);

    const std::shared_ptr<RunFile>& file() const { return file_; }
    bool done() const { return tasks_.empty(); }
    /// Whether the next step takes the answering model.
    bool needsModel() const;
    void step(Model* model, const std::stop_token& stop);
    RunProgress progress() const;

private:
    struct Task {
        int block = 0;
        Stage stage = Stage::Answer;
    };
    /// The trials of a block that have not failed, in the order of their ids.
    using Batch = std::vector<std::pair<std::size_t, Trial>>;
    using Seconds = std::map<Stage, double>;

    void listTasks(const Run& run, int block);
    std::vector<Query> queriesOf(const Batch& batch);
    Services& services(const std::stop_token& stop);

    Seconds answer(Batch& batch, Model& model, const std::stop_token& stop);
    Seconds draw(Batch& batch, Stage stage, Model& model, const std::stop_token& stop);
    Seconds cluster(Batch& batch, const std::stop_token& stop);
    Seconds label(Batch& batch, const std::stop_token& stop);

    std::shared_ptr<RunFile> file_;
    Registry registry_;
    Toolkit toolkit_;
    ImagesById sources_;
    engine::Options options_;
    RunHeader header_;
    Protocol protocol_;
    std::vector<std::string> drawDetectors_;
    std::map<int, std::vector<std::size_t>> blocks_;
    std::deque<Task> tasks_;
    ImageCache images_;
    std::unique_ptr<Services> services_;
    RunProgress progress_;
    std::size_t doneAtStart_ = 0;
    double busySeconds_ = 0;
};

} // namespace cebag
