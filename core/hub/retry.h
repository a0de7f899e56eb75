#pragma once

#include "core/domain/error.h"

#include <chrono>
#include <stop_token>
#include <string>

namespace cebag::hub {

/// A failure that may not happen again if the request is repeated.
class Transient : public Error {
public:
    Transient(const std::string& cause, const std::string& nextStep, int retryAfterSeconds = 0)
        : Error(cause, nextStep), retryAfterSeconds_(retryAfterSeconds) {}

    /// How long the server asked to be left alone, or zero.
    int retryAfterSeconds() const { return retryAfterSeconds_; }

private:
    int retryAfterSeconds_;
};

/// Sleeps, but throws Cancelled as soon as a stop is requested.
void pause(std::chrono::milliseconds time, const std::stop_token& stop);

/// The waits between tries: 1, 2, 4, 8 and 8 times the first, unless the server names its own.
class Backoff {
public:
    static constexpr int usualRetries = 5;

    Backoff(int retries, std::chrono::milliseconds firstDelay, std::stop_token stop);

    /// Waits for the next try. Returns false, at once, if there is to be none.
    bool waitAfter(const Transient& failure);
    void reset() { failures_ = 0; }

private:
    int retries_;
    std::chrono::milliseconds firstDelay_;
    std::stop_token stop_;
    int failures_ = 0;
};

} // namespace cebag::hub
