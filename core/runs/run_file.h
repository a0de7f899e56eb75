#pragma once

#include "core/database/store_error.h"
#include "core/domain/run.h"

#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>
#include <span>

class QLockFile;

namespace cebag {

class Database;

inline constexpr const char* runExtension = ".cebag";

/// By its content, whatever its name.
bool isRunFile(const std::filesystem::path& path);

/// Whether it is one or is named as one, so that an error should be about a run.
bool isMeantAsRun(const std::filesystem::path& path);

/// The run as far as it has got, even while another program is writing it.
Run readRun(const std::filesystem::path& path);

/// The one writer of a run, which it also keeps in memory. Each change reaches the disk whole or
/// not at all. Safe to use from any thread.
class RunFile {
public:
    /// Refuses a file that is not a run, and one that has a writer already. A file that is missing
    /// or empty holds no run until create().
    explicit RunFile(std::filesystem::path path);
    /// A run that is kept nowhere else.
    explicit RunFile(Run run);
    ~RunFile();

    const std::filesystem::path& path() const { return path_; }
    bool holdsRun() const;
    /// Throws the Error that readRun() would if it holds none.
    void requireRun() const;
    void create(Run run);

    Run copy() const;
    RunHeader header() const;
    /// Lends the run without a copy. `look` must not call this object.
    void inspect(const std::function<void(const Run&)>& look) const;

    struct Change {
        std::optional<RunHeader> header;
        /// The trials that `edit` is called on, with the index and a copy of each. It may change
        /// only what has been found out, and must not call this object.
        std::vector<std::size_t> trials;
        std::function<void(std::size_t, Trial&)> edit;
        std::map<Stage, std::map<int, double>> seconds;
    };
    void commit(const Change& change);

    /// For Change::trials.
    std::vector<std::size_t> everyTrial() const;

    /// Sets a reviewer's label, or with nothing removes it.
    void review(std::size_t trial, std::optional<bool> hallucinated);

private:
    const std::filesystem::path path_;
    std::unique_ptr<QLockFile> lock_;
    std::unique_ptr<Database> database_;
    mutable std::mutex mutex_;
    bool holdsRun_ = false;
    Run run_;
};

} // namespace cebag
