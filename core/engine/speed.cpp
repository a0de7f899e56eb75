#include "core/engine/speed.h"

#include "core/engine/layers.h"

#include <ATen/ops/ones.h>
#include <c10/core/InferenceMode.h>

#include <algorithm>
#include <chrono>

namespace cebag::engine {

Speed measureSpeed(const Options& options) {
    // Together the matrices are larger than any cache.
    constexpr std::int64_t side = 4096;
    constexpr int matrices = 8;
    const Placement placement = adopt(options);
    const c10::InferenceMode inference;
    const auto ones = [&](std::int64_t rows) {
        return at::ones({rows, side}, at::device(placement.device).dtype(placement.type));
    };
    std::vector<Linear> layers;
    layers.reserve(matrices);
    for (int index = 0; index < matrices; ++index) {
        layers.emplace_back(Weights{.matrix = ones(side), .quantised = placement.quantised},
                            placement);
    }
    const auto weightsPerSecond = [&](std::int64_t rows) {
        const at::Tensor input = ones(rows);
        double best = 0;
        for (int round = 0; round < 3; ++round) {
            const auto start = std::chrono::steady_clock::now();
            at::Tensor output;
            for (const Linear& layer : layers) {
                output = layer(input);
            }
            output[0][0].item(); // Waits for a GPU.
            const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
            best = std::max(best, matrices * side * side / taken.count());
        }
        return best;
    };
    const std::int64_t many = placement.device.is_cpu() ? 128 : 1024;
    return {2 * static_cast<double>(many) * weightsPerSecond(many), weightsPerSecond(1)};
}

} // namespace cebag::engine
