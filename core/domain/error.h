#pragma once

#include <exception>
#include <stdexcept>
#include <stop_token>
#include <string>
#include <utility>
#include <variant>

namespace cebag {

/// A failure that is shown to the user. Both parts are whole sentences of plain text.
class Error : public std::runtime_error {
public:
    Error(const std::string& cause, const std::string& nextStep);

    std::string cause() const;
    std::string nextStep() const;

private:
    std::size_t causeLength_;
};

/// Thrown by work that notices a stop request.
class Cancelled : public std::exception {
public:
    const char* what() const noexcept override { return "Cancelled."; }
};

inline void throwIfStopped(const std::stop_token& stop) {
    if (stop.stop_requested()) {
        throw Cancelled();
    }
}

/// The exception being handled, as something to show. Call it in a catch block at a job's boundary.
Error currentError();

/// A value, or why there is none. For failures that must not end the work around them.
template <typename T>
class Result {
public:
    Result(T value) : state_(std::move(value)) {}
    Result(Error error) : state_(std::move(error)) {}

    bool ok() const { return state_.index() == 0; }
    const Error& error() const { return std::get<Error>(state_); }

    /// Throws the error if there is no value.
    const T& value() const& {
        if (!ok()) {
            throw Error(error());
        }
        return std::get<T>(state_);
    }
    T value() && {
        if (!ok()) {
            throw Error(error());
        }
        return std::get<T>(std::move(state_));
    }

private:
    std::variant<T, Error> state_;
};

/// Runs `work` as one job: whatever it throws becomes the result's error.
template <typename Work>
auto attempt(Work&& work) -> Result<decltype(work())> {
    try {
        return std::forward<Work>(work)();
    } catch (...) {
        return currentError();
    }
}

} // namespace cebag
