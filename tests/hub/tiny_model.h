#pragma once

#include "core/domain/bytes.h"
#include "tests/support/mock_hub.h"
#include "tests/support/support.h"

#include <filesystem>
#include <string>

namespace cebag::test {

inline constexpr const char* tinyId = "lab/tiny";
inline constexpr const char* tinyConfig = R"({"model_type": "tiny"})";
inline constexpr const char* weightsName = "model.safetensors";

/// What `git hash-object` prints for tinyConfig, and `sha256sum` for tinyWeights().
inline constexpr const char* configHash = "acfb5d72b280d1928946c2d9ae9f53d92caafcee";
inline constexpr const char* weightsHash =
    "3c65ea93424a9c362fec0e3a69ea36031e8a358441479dd665cc6110eabe7b08";

inline std::string tinyWeights() {
    std::string bytes(300'000, '\0');
    for (std::size_t i = 0; i < bytes.size(); ++i) {
        bytes[i] = static_cast<char>(i % 251);
    }
    return bytes;
}

inline MockHub::Files tinyFiles() {
    return {{"config.json", tinyConfig}, {"tokenizer.json", "{}"}, {weightsName, tinyWeights()}};
}

inline std::string contents(const std::filesystem::path& path) {
    return readFile(path, 1 << 24);
}

/// A hub that has the tiny model, and an empty cache.
struct TinyHub {
    Scratch cache;
    MockHub server;
    std::string commit = server.addModel(tinyId, tinyFiles());
    hub::Settings settings = server.settings(cache.path());
    std::filesystem::path repo = cache / "models--lab--tiny";
    std::filesystem::path partial = repo / "blobs" / (std::string(weightsHash) + ".incomplete");

    std::filesystem::path download(const hub::DownloadHooks& hooks = {},
                                   const std::stop_token& stop = {}) const {
        return hub::download(settings, tinyId, hooks, stop);
    }
    bool downloadsWeights() const { return contents(download() / weightsName) == tinyWeights(); }
    QString error() const {
        return errorOf([this] { download(); });
    }
    bool isCached() const { return hub::findCached(settings, tinyId).has_value(); }
};

} // namespace cebag::test
