#include "core/domain/bytes.h"
#include "core/hub/cache.h"
#include "core/hub/hub.h"
#include "core/hub/listing.h"
#include "core/hub/retry.h"
#include "core/hub/transfer.h"

#include <algorithm>
#include <format>
#include <map>
#include <utility>

namespace cebag::hub {
namespace {

using namespace std::chrono_literals;

/// Adds up the bytes of all files, and reports often enough for a smooth bar but no more.
class Meter {
public:
    Meter(const Snapshot& snapshot, const std::vector<RepoFile>& files,
          std::function<void(const Progress&)> onProgress)
        : onProgress_(std::move(onProgress)) {
        for (const RepoFile& file : files) {
            const std::uintmax_t partial = sizeOnDisk(snapshot.partialBlob(file));
            const bool whole = snapshot.has(file) || snapshot.hasBlob(file);
            bytes_[file.name] = whole ? file.size : std::min(partial, file.size);
            progress_.done += bytes_[file.name];
            progress_.total += file.size;
        }
    }

    const Progress& progress() const { return progress_; }

    void set(const RepoFile& file, std::uintmax_t bytes) {
        progress_.done += bytes - std::exchange(bytes_[file.name], bytes);
        const auto now = std::chrono::steady_clock::now();
        const bool due = progress_.file != file.name || bytes == file.size ||
                         progress_.done >= reported_ + progress_.total / 1000 ||
                         now >= reportedAt_ + 100ms;
        progress_.file = file.name;
        if (due && onProgress_) {
            reported_ = progress_.done;
            reportedAt_ = now;
            onProgress_(progress_);
        }
    }

private:
    std::function<void(const Progress&)> onProgress_;
    std::map<std::string, std::uintmax_t> bytes_;
    Progress progress_;
    std::uintmax_t reported_ = 0;
    std::chrono::steady_clock::time_point reportedAt_;
};

Listing listWithRetries(Client& client) {
    // Fewer than usual: nothing is lost yet, and someone with no network should soon be told.
    Backoff backoff(3, client.settings().firstRetryDelay, client.stop());
    while (true) {
        try {
            return fetchListing(client, client.settings().metadataTimeout);
        } catch (const Transient& failure) {
            if (!backoff.waitAfter(failure)) {
                throw;
            }
        }
    }
}

/// For when a cached copy can stand in, so that the hub is not worth waiting for.
std::optional<Listing> listIfPrompt(Client& client) {
    try {
        return fetchListing(
            client, std::min<std::chrono::milliseconds>(client.settings().metadataTimeout, 5s));
    } catch (const Error&) {
        return std::nullopt;
    }
}

std::vector<RepoFile> wantedFiles(const Listing& listing, const Repo& repo) {
    const std::string& id = repo.id;
    std::vector<RepoFile> files = selectFiles(listing.files, repo.kind);
    if (repo.kind == Kind::Dataset) {
        if (files.empty()) {
            throw Error(
                std::format("{} has no table at its top, and no parquet file in data/.", id),
                "Download the files that you need yourself, and give their path.");
        }
        return files;
    }
    const char* const chooseAnother =
        "Choose a model in the Transformers format, not a GGUF or ONNX copy or an adapter.";
    if (files.empty() || files.front().name != configName) {
        throw Error(std::format("{} has no config.json.", id), chooseAnother);
    }
    if (!isWeights(files.back().name)) {
        throw Error(std::format("{} has no safetensors or PyTorch weights.", id), chooseAnother);
    }
    return files;
}

void fetchFile(Client& client, const QUrl& url, const Snapshot& snapshot, const RepoFile& file,
               Meter& meter) {
    const FileLock lock = snapshot.lock(file, client.stop());
    // Whoever held the lock may have done the work.
    if (snapshot.has(file)) {
        return;
    }
    try {
        if (!snapshot.hasBlob(file)) {
            fetchBlob(client, url, snapshot, file,
                      [&](std::uintmax_t bytes) { meter.set(file, bytes); });
        }
    } catch (const Transient& failure) {
        throw Error(std::format("The download of {} stopped after {} of {}. {}", client.id(),
                                formatBytes(meter.progress().done),
                                formatBytes(meter.progress().total), failure.cause()),
                    failure.nextStep() + " Starting the download again continues from there.");
    }
    snapshot.add(file);
}

std::filesystem::path fetchSnapshot(Client& client, const Listing& listing,
                                    const DownloadHooks& hooks) {
    const std::vector<RepoFile> files = wantedFiles(listing, client.repo());
    const Snapshot snapshot(client.settings(), client.repo(), listing.commit);
    Meter meter(snapshot, files, hooks.onProgress);
    // A cache that is up to date is not written to, so it may be read-only.
    const bool current =
        findCached(client.settings(), client.id(), client.repo().kind) == snapshot.folder() &&
        std::ranges::all_of(files, [&](const RepoFile& file) { return snapshot.has(file); });
    if (!current) {
        snapshot.requireSpace(meter.progress().total - meter.progress().done);
        snapshot.create(listing.files);
    }
    for (const RepoFile& file : files) {
        throwIfStopped(client.stop());
        if (!snapshot.has(file)) {
            fetchFile(client, client.fileUrl(listing.commit, file.name), snapshot, file, meter);
        }
        meter.set(file, file.size);
        if (file.name == configName && hooks.onConfig) {
            hooks.onConfig(snapshot.folder());
        }
    }
    if (!current) {
        snapshot.publish();
    }
    return snapshot.folder();
}

} // namespace

std::uintmax_t weigh(const Settings& settings, const std::string& id, std::stop_token stop,
                     Kind kind) {
    if (settings.offline) {
        throw Error(std::format("The hub cannot be asked about {}, as offline mode is on.", id),
                    "Unset HF_HUB_OFFLINE and TRANSFORMERS_OFFLINE.");
    }
    Client client(settings, {id, kind}, std::move(stop));
    const Listing listing = listWithRetries(client);
    const std::vector<RepoFile> files = wantedFiles(listing, client.repo());
    client.get(client.fileUrl(listing.commit, files.front().name), settings.metadataTimeout);
    const Meter meter(Snapshot(settings, client.repo(), listing.commit), files, {});
    return meter.progress().total - meter.progress().done;
}

std::filesystem::path download(const Settings& settings, const std::string& id,
                               const DownloadHooks& hooks, std::stop_token stop, Kind kind) {
    const Repo repo{id, kind};
    // The text is not repeated, since it could be a token pasted into the wrong field.
    if (!isModelId(id)) {
        throw Error(std::format("That is not a {} id.", repo.noun()),
                    std::format("Give it as owner/name, such as {}.",
                                kind == Kind::Model ? "HuggingFaceTB/SmolVLM-256M-Instruct"
                                                    : "BoKelvin/SLAKE"));
    }
    throwIfStopped(stop);
    const std::optional<std::filesystem::path> cached = findCached(settings, id, kind);
    if (!settings.offline) {
        Client client(settings, repo, std::move(stop));
        if (const auto listing = cached ? listIfPrompt(client) : listWithRetries(client)) {
            return fetchSnapshot(client, *listing, hooks);
        }
    }
    if (!cached) {
        throw Error(std::format("{} has no complete copy in {}, and offline mode is on.", id,
                                settings.cache.string()),
                    "Unset HF_HUB_OFFLINE and TRANSFORMERS_OFFLINE to download it.");
    }
    if (hooks.onConfig) {
        hooks.onConfig(*cached);
    }
    return *cached;
}

} // namespace cebag::hub
