#include "core/engine/engine.h"

#include "core/engine/batch_decoder.h"
#include "core/engine/checkpoint.h"
#include "core/engine/kernels.h"

#include <ATen/Parallel.h>
#include <ATen/ops/empty.h>
#include <c10/core/InferenceMode.h>

#include <format>

namespace cebag::engine {

namespace {

at::Device deviceNamed(const std::string& name) {
    try {
        const at::Device device(name);
        if (device.is_cpu() || device.is_cuda()) {
            return at::empty({1}, device).device();
        }
    } catch (const c10::Error&) { // NOLINT(bugprone-empty-catch): its text is a table of back ends
    }
    throw Error(std::format("The device '{}' is not available in this build.", name),
                "Use the device 'cpu'.");
}

} // namespace

std::string_view nameOf(Precision precision) {
    switch (precision) {
    case Precision::Float32:
        return "float32";
    case Precision::Bfloat16:
        return "bfloat16";
    case Precision::Auto:
        break;
    }
    return "auto";
}

Precision precisionNamed(std::string_view name) {
    for (const Precision precision : {Precision::Float32, Precision::Bfloat16}) {
        if (nameOf(precision) == name) {
            return precision;
        }
    }
    return Precision::Auto;
}

std::string describe(const Options& options) {
    return std::format("{}, {}, {} {}", options.device, nameOf(options.precision), options.threads,
                       options.threads == 1 ? "thread" : "threads");
}

Options resolve(Options options) {
    const at::Device device = deviceNamed(options.device);
    if (options.precision == Precision::Auto) {
        options.precision =
            kernelsFor({device, at::kBFloat16}).native() ? Precision::Bfloat16 : Precision::Float32;
    }
    // Read once: afterwards torch reports whatever the last model was given.
    static const int cores = at::get_num_threads();
    if (options.threads == 0) {
        options.threads = cores;
    }
    return options;
}

Placement adopt(const Options& options) {
    const Options resolved = resolve(options);
    at::set_num_threads(resolved.threads);
    return {deviceNamed(resolved.device),
            resolved.precision == Precision::Bfloat16 ? at::kBFloat16 : at::kFloat};
}

std::unique_ptr<Decoder> loadDecoder(const ModelSpec& spec, const std::filesystem::path& folder,
                                     const Options& options, const OnLoadProgress& onProgress,
                                     std::stop_token stop) {
    const Placement placement = adopt(options);
    const c10::InferenceMode inference;
    Checkpoint checkpoint(folder, onProgress, std::move(stop));
    auto decoder = std::make_unique<BatchDecoder>(spec, checkpoint, placement);
    checkpoint.requireAllTaken(spec.unusedTensors);
    if (onProgress) {
        onProgress(1); // Unused tensors would leave it short.
    }
    return decoder;
}

} // namespace cebag::engine
