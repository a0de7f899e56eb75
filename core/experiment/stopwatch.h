#pragma once

#include <chrono>
#include <utility>

namespace cebag {

class Stopwatch {
public:
    /// The seconds since it was made, or since the last lap.
    double lap() {
        const auto now = std::chrono::steady_clock::now();
        return std::chrono::duration<double>(now - std::exchange(start_, now)).count();
    }

private:
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

} // namespace cebag
