#include "core/inference/worker.h"

#include "core/engine/memory.h"

#ifdef __linux__
#include <unistd.h>
#endif

namespace cebag {

Worker::Worker() : thread_([this](const std::stop_token& closing) { work(closing); }) {}

Worker::~Worker() = default;

std::stop_source Worker::post(Job job) {
    const std::scoped_lock lock(mutex_);
    queue_.push_back({std::move(job), {}});
    waiting_.notify_one();
    return queue_.back().stop;
}

void Worker::work(const std::stop_token& closing) {
#ifdef __linux__
    // The model keeps every core busy, and the window's thread should not wait its turn. Here
    // niceness belongs to a thread, and those that torch starts inherit it.
    [[maybe_unused]] const int niceness = nice(5); // NOLINT(concurrency-mt-unsafe)
#endif
    std::unique_ptr<Model> model;
    std::size_t jobs = 0;
    std::unique_lock lock(mutex_);
    while (waiting_.wait(lock, closing, [this] { return !queue_.empty(); })) {
        Queued next = std::move(queue_.front());
        queue_.pop_front();
        lock.unlock();
        const std::stop_callback passOn(closing, [&] { next.stop.request_stop(); });
        if (!next.stop.stop_requested()) {
            next.job(model, next.stop.get_token());
        }
        // Not after each, since the next question would wait to get those pages back.
        if (++jobs % 16 == 0) {
            engine::trimHeap();
        }
        lock.lock();
    }
}

} // namespace cebag
