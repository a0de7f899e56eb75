#pragma once

#include "core/domain/decoding.h"
#include "core/domain/model_spec.h"

#include <filesystem>
#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

/// The engine's whole public face. It includes no torch header, so its users need none.
namespace cebag::engine {

/// The type of the weights in matrix products. Norms, the softmax and the stream between layers
/// are always float32. There is no float16, because Gemma 3 overflows in it. Int8 is bfloat16
/// with the products within the layers in eight bits.
enum class Precision { Auto, Float32, Bfloat16, Int8 };

std::string_view nameOf(Precision precision);
/// Auto for any name but those of the others.
Precision precisionNamed(std::string_view name);

struct Options {
    Precision precision = Precision::Auto;
    /// "auto", "cpu", "cuda", "cuda:1", or several with commas. A model loads on the first.
    std::string device = "auto";
    int threads = 0; ///< For each device; 0 to share out the cores.

    bool operator==(const Options&) const = default;
};

/// "cpu, bfloat16, 2 threads".
std::string describe(const Options& options);

/// Fills in what was left to us. The device becomes the first GPU if there is one, and the
/// precision bfloat16 wherever that is no slower than float32. Throws an Error if a device is not
/// there or cannot run the precision, or if they are of different kinds.
Options resolve(Options options);

/// The same options, once for each of their devices.
std::vector<Options> forEachDevice(const Options& options);

/// "cpu" or "cuda": as much of the devices as a run records.
std::string kindOfDevice(const Options& options);

/// The GPUs that this build can use: "cuda:0" and so on.
std::vector<std::string> gpus();

/// While it lives, libtorch works on the calling thread alone, as a small network wants.
class OneThread {
public:
    OneThread();
    ~OneThread();
    OneThread(const OneThread&) = delete;
    OneThread& operator=(const OneThread&) = delete;

private:
    int before_;
};

/// Told the share of the weights that has been loaded, from 0 to 1.
using OnLoadProgress = std::function<void(double)>;

/// Loads the weights in `folder`, checking each tensor against the spec, and merges into them the
/// PEFT adapter in the last folder, if one is given.
std::unique_ptr<Decoder> loadDecoder(const ModelSpec& spec, const std::filesystem::path& folder,
                                     const Options& options, const OnLoadProgress& onProgress,
                                     std::stop_token stop,
                                     const std::filesystem::path& adapter = {});

/// The files that hold the weights of a model, and of an adapter. Each throws an Error if there are
/// none.
std::vector<std::filesystem::path> weightFilesOf(const std::filesystem::path& folder);
std::vector<std::filesystem::path> adapterFilesOf(const std::filesystem::path& folder);

/// The libraries that do the arithmetic, with their versions. With CEBAG_KERNELS=portable in the
/// environment libtorch does all of it, as it does on a GPU and in a build without oneDNN.
std::string libraries();

} // namespace cebag::engine
