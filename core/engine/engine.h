#pragma once

#include "core/domain/decoding.h"
#include "core/domain/model_spec.h"

#include <filesystem>
#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <string_view>

/// The engine's whole public face. It includes no torch header, so its users need none.
namespace cebag::engine {

/// The type of the weights in matrix products. Norms, the softmax and the stream between layers
/// are always float32. There is no float16, because Gemma 3 overflows in it.
enum class Precision { Auto, Float32, Bfloat16 };

std::string_view nameOf(Precision precision);
/// Auto for any name but those of the other two.
Precision precisionNamed(std::string_view name);

struct Options {
    Precision precision = Precision::Auto;
    std::string device = "cpu";
    int threads = 0; ///< 0 for one a core.

    bool operator==(const Options&) const = default;
};

/// "cpu, bfloat16, 2 threads".
std::string describe(const Options& options);

/// Fills in what was left to us: Auto becomes bfloat16 where the device has instructions for it
/// and float32 elsewhere. Throws an Error if the device is not there.
Options resolve(Options options);

/// Told the share of the weights that has been loaded, from 0 to 1.
using OnLoadProgress = std::function<void(double)>;

/// Loads the safetensors files in `folder`, checking each tensor against the spec.
std::unique_ptr<Decoder> loadDecoder(const ModelSpec& spec, const std::filesystem::path& folder,
                                     const Options& options, const OnLoadProgress& onProgress,
                                     std::stop_token stop);

/// The libraries that do the arithmetic, with their versions. With CEBAG_KERNELS=portable in the
/// environment libtorch does all of it, as it does on a GPU and in a build without oneDNN.
std::string libraries();

} // namespace cebag::engine
