#include "core/hub/retry.h"

#include <algorithm>
#include <condition_variable>
#include <mutex>

namespace cebag::hub {

void pause(std::chrono::milliseconds time, const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_for(lock, stop, time, [] { return false; });
    throwIfStopped(stop);
}

Backoff::Backoff(int retries, std::chrono::milliseconds firstDelay, std::stop_token stop)
    : retries_(retries), firstDelay_(firstDelay), stop_(std::move(stop)) {}

bool Backoff::waitAfter(const Transient& failure) {
    // A longer wait would look like a hang, so the user is told of it instead.
    constexpr int longestWaitSeconds = 30;
    const int asked = failure.retryAfterSeconds();
    if (failures_ >= retries_ || asked > longestWaitSeconds) {
        return false;
    }
    pause(firstDelay_ * (asked > 0 ? asked + 1 : 1 << std::min(failures_, 3)), stop_);
    ++failures_;
    return true;
}

} // namespace cebag::hub
