#include "core/engine/engine.h"

#include "core/engine/batch_decoder.h"
#include "core/engine/checkpoint.h"
#include "core/engine/costs.h"

#include <ATen/Context.h>
#include <ATen/DeviceAccelerator.h>
#include <ATen/Parallel.h>
#include <c10/core/InferenceMode.h>

#include <algorithm>
#include <format>
#include <ranges>

namespace cebag::engine {

namespace {

/// Read once: afterwards torch reports whatever it was last given.
int coreCount() {
    static const int cores = at::get_num_threads();
    return cores;
}

} // namespace

OneThread::OneThread() : before_(at::get_num_threads()) {
    coreCount();
    at::set_num_threads(1);
}

OneThread::~OneThread() {
    at::set_num_threads(before_);
}

at::Device deviceNamed(const std::string& name) {
    const std::vector<std::string> present = gpus();
    if (name == "cpu") {
        return at::kCPU;
    }
    if (const std::string whole = name == "cuda" ? "cuda:0" : name;
        std::ranges::count(present, whole) > 0) {
        return {whole};
    }
    const bool built = at::accelerator::getAccelerator() == at::kCUDA;
    const char* toGetOne = built ? ", or check the GPU's driver with nvidia-smi"
                                 : ". For an NVIDIA GPU, build with CEBAG_CUDA=1 ./run build";
    throw Error(
        std::format("The device '{}' is not available {}.", name,
                    built ? "on this machine" : "in this build"),
        std::format("Use the device 'cpu'{}.",
                    present.empty() ? toGetOne : ", or one of " + c10::Join(", ", present)));
}

std::vector<std::string> gpus() {
    std::vector<std::string> names;
    if (at::accelerator::getAccelerator() == at::kCUDA) {
        for (int index = 0; index < at::accelerator::deviceCount(); ++index) {
            names.push_back(std::format("cuda:{}", index));
        }
    }
    return names;
}

std::vector<Options> forEachDevice(const Options& options) {
    std::vector<Options> each;
    for (const auto part : std::views::split(options.device, ',')) {
        std::string name(part.begin(), part.end());
        std::erase(name, ' ');
        each.push_back({options.precision, name, options.threads});
    }
    return each.empty() ? std::vector{options} : each;
}

std::string kindOfDevice(const Options& options) {
    return options.device.substr(0, options.device.find_first_of(":,"));
}

std::string_view nameOf(Precision precision) {
    switch (precision) {
    case Precision::Float32:
        return "float32";
    case Precision::Bfloat16:
        return "bfloat16";
    case Precision::Int8:
        return "int8";
    case Precision::Auto:
        break;
    }
    return "auto";
}

Precision precisionNamed(std::string_view name) {
    for (const Precision precision : {Precision::Float32, Precision::Bfloat16, Precision::Int8}) {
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
    if (options.device == "auto") {
        options.device = gpus().empty() ? "cpu" : "cuda";
    }
    std::vector<at::Device> devices;
    for (const Options& one : forEachDevice(options)) {
        devices.push_back(deviceNamed(one.device));
    }
    const at::Device device = devices.front();
    if (std::ranges::count(devices, device.type(), &at::Device::type) != std::ssize(devices)) {
        throw Error(std::format("The devices '{}' are of different kinds, whose numbers differ.",
                                options.device),
                    "Give only GPUs, or only the processor.");
    }
    options.device = c10::Join(",", devices);
    const Placement inHalves{device, at::kBFloat16};
    const Kernels& halves = kernelsFor(inHalves);
    if (options.precision == Precision::Auto) {
        options.precision = halves.fast() ? Precision::Bfloat16 : Precision::Float32;
    } else if (options.precision == Precision::Int8 && !halves.quantises()) {
        throw Error(device.is_cpu() ? "int8 needs oneDNN and a processor with AVX2."
                                    : "int8 runs only on the processor.",
                    "Choose the precision auto.");
    }
    const int cores = coreCount();
    if (options.threads == 0) {
        // A run records it, and should go on with any number of GPUs.
        constexpr int forGpu = 4;
        options.threads = device.is_cpu() ? std::max(1, cores / static_cast<int>(devices.size()))
                                          : std::min(cores, forGpu);
    }
    return options;
}

Placement adopt(const Options& options) {
    const Options resolved = resolve(options);
    at::set_num_threads(resolved.threads);
    // It would compile a kernel for each new shape, and nearly every step has one.
    at::globalContext().setSDPUseCuDNN(false);
    return {deviceNamed(forEachDevice(resolved).front().device),
            resolved.precision == Precision::Float32 ? at::kFloat : at::kBFloat16,
            resolved.precision == Precision::Int8};
}

std::unique_ptr<Decoder> loadDecoder(const ModelSpec& spec, const std::filesystem::path& folder,
                                     const Options& options, const OnLoadProgress& onProgress,
                                     std::stop_token stop, const std::filesystem::path& adapter) {
    const Placement placement = adopt(options);
    const c10::InferenceMode inference;
    Checkpoint checkpoint(folder, onProgress, std::move(stop), spec.renames);
    if (!adapter.empty()) {
        checkpoint.merge(adapter, spec);
    }
    auto decoder = loadedOn(
        placement, [&] { return std::make_unique<BatchDecoder>(spec, checkpoint, placement); });
    checkpoint.requireAllTaken(spec.unusedTensors);
    if (onProgress) {
        onProgress(1); // Unused tensors would leave it short.
    }
    return decoder;
}

} // namespace cebag::engine
