#include "core/imaging/study.h"

#include "core/imaging/dicom/catalogue.h"
#include "core/imaging/dicom/dicomdir.h"

#include <atomic>
#include <chrono>
#include <future>
#include <thread>

namespace cebag {

namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using Finding = std::variant<dicom::Instance, SkippedFile>;

std::vector<Finding> examineAll(const std::vector<File>& files, const std::stop_token& stop) {
    std::vector<Finding> findings(files.size());
    std::atomic<std::size_t> next = 0;
    const auto work = [&] {
        for (std::size_t i = next++; i < files.size() && !stop.stop_requested(); i = next++) {
            findings[i] = dicom::examine(files[i]);
        }
    };
    const std::size_t threads = std::min<std::size_t>(
        files.size(), std::clamp(std::thread::hardware_concurrency(), 2U, 8U));
    std::vector<std::future<void>> others;
    while (others.size() + 1 < threads) {
        others.push_back(std::async(std::launch::async, work));
    }
    work();
    for (std::future<void>& other : others) {
        other.get();
    }
    throwIfStopped(stop);
    return findings;
}

/// Reads files in batches as they are found, so that the result never depends on which thread was
/// first.
class Indexer {
public:
    Indexer(const std::function<void(const StudyIndex&)>& onProgress, std::stop_token stop)
        : onProgress_(&onProgress), stop_(std::move(stop)) {}

    void visit(const std::filesystem::path& root) {
        const auto onFile = [&](const File& file) { add(file); };
        const OnUnreadable onUnreadable = [&](const std::filesystem::path& path,
                                              const Error& error) {
            if (path == root) {
                throw Error(error);
            }
            skip(path, error);
        };
        forEachFile(
            root,
            [&](const File& file) {
                if (file.path() == root) {
                    file.readStart(0); // Throws if it is missing.
                    if (dicom::forEachListedFile(file, onFile, onUnreadable, stop_)) {
                        return;
                    }
                }
                add(file);
            },
            onUnreadable, stop_);
    }

    void skip(const std::filesystem::path& path, const Error& error) {
        readBatch();
        catalogue_.add(dicom::skippedFor(path, error));
    }

    StudyIndex finish() {
        readBatch();
        return catalogue_.index();
    }

private:
    static constexpr auto interval = 250ms;
    static constexpr std::size_t smallestBatch = 8;

    void add(const File& file) {
        batch_.push_back(file);
        if (batch_.size() < batchSize_) {
            return;
        }
        const Clock::time_point start = Clock::now();
        readBatch();
        // A disc is a thousand times slower than a warm cache, and both should show progress.
        const bool quick = Clock::now() - start < interval / 4;
        batchSize_ = quick ? 2 * batchSize_ : std::max(smallestBatch, batchSize_ / 2);
        if (*onProgress_ && Clock::now() >= nextReport_) {
            (*onProgress_)(catalogue_.index());
            nextReport_ = Clock::now() + interval;
        }
    }

    void readBatch() {
        for (Finding& finding : examineAll(batch_, stop_)) {
            std::visit([&](auto& found) { catalogue_.add(std::move(found)); }, finding);
        }
        batch_.clear();
    }

    const std::function<void(const StudyIndex&)>* onProgress_;
    std::stop_token stop_;
    dicom::Catalogue catalogue_;
    std::vector<File> batch_;
    std::size_t batchSize_ = smallestBatch;
    Clock::time_point nextReport_;
};

} // namespace

StudyIndex indexStudies(std::span<const std::filesystem::path> roots,
                        const std::function<void(const StudyIndex&)>& onProgress,
                        const std::stop_token& stop) {
    Indexer indexer(onProgress, stop);
    for (const std::filesystem::path& root : roots) {
        try {
            indexer.visit(root);
        } catch (const Error& error) {
            if (roots.size() == 1) {
                throw;
            }
            indexer.skip(root, error);
        }
    }
    return indexer.finish();
}

} // namespace cebag
