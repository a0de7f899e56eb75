#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

/// Models and datasets in the Hugging Face cache, and fetching them into it. Every function blocks,
/// may be called from any thread, and throws Error or Cancelled. Only download() and weigh() use
/// the network.
namespace cebag::hub {

enum class Kind { Model, Dataset };

struct Settings {
    std::string endpoint;
    std::filesystem::path cache;
    std::string token; ///< Empty for none.
    bool offline = false;
    bool symlinks = true; ///< Without them, snapshots hold the files themselves.
    /// Files and folders of root certificates to trust in place of the system's.
    std::vector<std::filesystem::path> certificates;
    /// The timeouts limit a silence of the server, not the length of a request.
    std::chrono::milliseconds metadataTimeout{10'000};
    std::chrono::milliseconds downloadTimeout{10'000};
    std::chrono::milliseconds firstRetryDelay{1'000}; ///< Later waits are multiples of it.

    /// Reads the variables and the token file that the Python client reads.
    static Settings fromEnvironment();
};

/// Whether the text has the form of a hub id, which says nothing about whether it exists.
bool isModelId(const std::string& text);

/// The snapshot folder of a repository whose download is complete, whichever client made it.
std::optional<std::filesystem::path> findCached(const Settings& settings, const std::string& id,
                                                Kind kind = Kind::Model);

/// The ids of the models for which findCached() has a folder, sorted.
std::vector<std::string> cachedModels(const Settings& settings);

struct Progress {
    std::string file;
    std::uintmax_t done = 0; ///< Bytes over all files, with those already in the cache.
    std::uintmax_t total = 0;
};

/// Both are called on the thread of download(), and what they throw passes through it.
struct DownloadHooks {
    std::function<void(const Progress&)> onProgress;
    /// Called with a model's snapshot folder once it has config.json, before anything else is
    /// fetched. Throwing from it spares the user the weights of a model that cannot be run.
    std::function<void(const std::filesystem::path&)> onConfig;
};

/// Brings the repository's main revision into the cache and returns its snapshot folder. Only what
/// the engine or the dataset readers read is fetched, each file is checked against its hash, and an
/// interrupted download resumes. When offline, or when the hub does not list the files at the first
/// try, it returns the cached copy if there is one. It needs a QCoreApplication, and runs an event
/// loop on the calling thread.
std::filesystem::path download(const Settings& settings, const std::string& id,
                               const DownloadHooks& hooks, std::stop_token stop,
                               Kind kind = Kind::Model);

/// How many bytes download() would still fetch. It asks for the start of a file as well as the
/// list, so it throws what download() would for a gated repository.
std::uintmax_t weigh(const Settings& settings, const std::string& id, std::stop_token stop,
                     Kind kind = Kind::Model);

} // namespace cebag::hub
