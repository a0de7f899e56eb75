#pragma once

#include "core/experiment/toolkit.h"
#include "core/runs/run_file.h"

#include <condition_variable>
#include <map>
#include <mutex>
#include <set>

namespace cebag {

/// By the trial's id.
using ImagesById = std::map<std::string, Sources>;

/// What is to be found out about a run, and with what.
struct Brief {
    std::shared_ptr<RunFile> file;
    Registry registry;
    Toolkit toolkit;
    ImagesById sources; ///< Without any, only what needs no answering model is done.
    RunHeader header;
    Protocol protocol;
};

/// One stage of one block.
struct Task {
    int block = 0;
    Stage stage = Stage::Answer;
    std::vector<std::size_t> trials; ///< The block's, in the order of their ids.
    std::size_t turn = 0;
};

struct RunProgress {
    std::size_t done = 0; ///< Cases with no work left, in this turn if there are turns.
    std::size_t total = 0;
    double casesPerSecond = 0; ///< Since this start; 0 until a block has been finished.
    std::string turn;          ///< "Answering"; empty unless the models take turns.
    std::string
        fitting; ///< The title of the detector that is trained next, once the cases are done.

    /// "Case 37 of 451, 4.2 a second, 1:38 left".
    std::string describe() const;
};

/// The tasks that a run still has, in order. That order changes no result. Safe to use from any
/// thread.
class Schedule {
public:
    /// Block by block, so that figures grow as the run goes; or `inTurns` model by model, so that
    /// each is loaded once.
    Schedule(const Brief& brief, bool inTurns, std::size_t devices);

    bool done() const;
    /// Whether any task that is left takes the answering model.
    bool needsModel() const;
    RunProgress progress() const;

    /// The first task whose block nobody is working on, if there is one.
    std::optional<Task> claim();
    /// The same, but if there is none it returns only when another's task has ended.
    std::optional<Task> await(const std::stop_token& stop);
    /// With the seconds that it took, or with none if it is to be taken again.
    void end(const Task& task, std::optional<double> seconds);

private:
    struct Tally {
        std::size_t cases = 0;
        double seconds = 0;
        double casesPerSecond = 0;
    };

    std::optional<Task> firstFree();

    bool inTurns_;
    std::size_t devices_;
    std::size_t cases_ = 0;
    mutable std::mutex mutex_;
    std::condition_variable_any changed_;
    std::vector<Task> tasks_; ///< With those that are claimed.
    std::set<int> busy_;
    std::size_t ended_ = 0;
    std::map<std::size_t, Tally> tallies_; ///< By turn.
};

} // namespace cebag
