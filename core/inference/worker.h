#pragma once

#include "core/inference/model.h"

#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <stop_token>
#include <thread>

namespace cebag {

/// The one lasting thread that loads, runs and frees a model. Every further thread that called
/// torch would get its own team of OpenMP threads, and memory would climb.
class Worker {
public:
    /// Gets the worker's model, which it may replace. It must not throw.
    using Job = std::function<void(std::unique_ptr<Model>&, const std::stop_token&)>;

    Worker();
    /// Stops the running job, drops the others, and frees the model on its own thread.
    ~Worker();
    Worker(const Worker&) = delete;
    Worker& operator=(const Worker&) = delete;

    /// Jobs run in order. One that is stopped before it starts is skipped.
    std::stop_source post(Job job);

private:
    struct Queued {
        Job job;
        std::stop_source stop;
    };

    void work(const std::stop_token& closing);

    std::mutex mutex_;
    std::condition_variable_any waiting_;
    std::deque<Queued> queue_;
    std::jthread thread_;
};

} // namespace cebag
