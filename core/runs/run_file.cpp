#include "core/runs/run_file.h"

#include "core/runs/run_rows.h"

#include <QFileInfo>
#include <QLockFile>

#include <format>
#include <numeric>

namespace cebag {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

namespace {

constexpr int applicationId = 0x43454247;
constexpr std::string_view applicationBytes = "CEBG";
constexpr const char* forWriting = "BEGIN IMMEDIATE";

bool isOurs(const Database& database) {
    constexpr int idOffset = 68;
    const std::string start = database.start(idOffset + applicationBytes.size());
    return start.starts_with("SQLite format 3") && start.ends_with(applicationBytes);
}

int formatOf(Database& database) {
    int version = 0;
    database.forEach("PRAGMA user_version", [&](Database::Row row) { row.into(version); });
    return version;
}

/// Empty if its writer was stopped before the run was whole.
std::optional<Run> load(Database& database, const fs::path& path) {
    std::optional<Run> run;
    database.transact("BEGIN", [&] {
        const int version = formatOf(database);
        if (version > rows::version) {
            throw StoreError(
                std::format("The run {} has format {}, and this version reads up to {}.",
                            path.string(), version, rows::version),
                "Open it with a newer CEBaG Workbench.");
        }
        if (version > 0) {
            run = rows::read(database, version);
        }
    });
    return run;
}

/// A file beside the run, since on NFS a lock on the run itself would get in SQLite's way.
std::unique_ptr<QLockFile> lockFor(const fs::path& path) {
    std::error_code unreadable;
    const fs::path real = fs::weakly_canonical(fs::absolute(path), unreadable);
    if (!fs::is_directory(real.parent_path(), unreadable)) {
        throw StoreError(std::format("There is no folder for the run {}.", path.string()),
                         "Make that folder, or choose another.");
    }
    auto lock = std::make_unique<QLockFile>(
        QFileInfo(real.parent_path() / ("." + real.filename().string() + ".writer")).filePath());
    // Age alone never breaks it: a living writer also holds the system's lock on it.
    lock->setStaleLockTime(200ms);
    if (lock->tryLock(500ms)) {
        return lock;
    }
    if (lock->error() == QLockFile::LockFailedError) {
        throw StoreError(std::format("Another program is writing the run {}.", path.string()),
                         "Wait until it has finished, or stop it.");
    }
    throw StoreError(std::format("Nothing can be written beside the run {}.", path.string()),
                     "Check the folder's permissions, and whether its disk is full.");
}

} // namespace

bool isRunFile(const fs::path& path) {
    const Result<bool> ours =
        attempt([&] { return fs::is_regular_file(path) && isOurs(Database(path, false)); });
    return ours.ok() && ours.value();
}

bool isMeantAsRun(const fs::path& path) {
    return path.extension() == runExtension || isRunFile(path);
}

Run readRun(const fs::path& path) {
    if (!isRunFile(path)) {
        std::error_code unreadable;
        throw StoreError(fs::exists(path, unreadable)
                             ? std::format("{} is not a run, or cannot be read.", path.string())
                             : std::format("There is no run {}.", path.string()),
                         "Give a file that a benchmark, an import or a merge has written.");
    }
    Database database(path, false);
    std::optional<Run> run = load(database, path);
    if (!run) {
        throw StoreError(std::format("The run {} was stopped before it began.", path.string()),
                         "Run it again.");
    }
    return std::move(*run);
}

RunFile::RunFile(fs::path path) : path_(std::move(path)) {
    std::error_code absent;
    const auto isFree = [&] {
        return !fs::exists(path_, absent) ||
               (fs::is_regular_file(path_, absent) && fs::file_size(path_, absent) == 0);
    };
    if (!isFree() && !isRunFile(path_)) {
        throw StoreError(std::format("{} is there already and is not a run, so it is left alone.",
                                     path_.string()),
                         "Choose another name for the run.");
    }
    lock_ = lockFor(path_);
    if (!isFree()) {
        database_ = std::make_unique<Database>(path_, false);
        if (std::optional<Run> stored = load(*database_, path_)) {
            run_ = std::move(*stored);
            holdsRun_ = true;
        }
    }
}

RunFile::RunFile(Run run) : holdsRun_(true), run_(std::move(run)) {}

RunFile::~RunFile() = default;

bool RunFile::holdsRun() const {
    const std::scoped_lock lock(mutex_);
    return holdsRun_;
}

void RunFile::requireRun() const {
    if (!holdsRun()) {
        readRun(path_);
    }
}

void RunFile::create(Run run) {
    const std::scoped_lock lock(mutex_);
    if (holdsRun_) {
        throw StoreError(std::format("{} holds a run already.", path_.string()),
                         "Choose another name for the new one.");
    }
    database_ = std::make_unique<Database>(path_, true);
    // On its own, so that whatever a crash leaves of the rest is known to be ours.
    database_->script(std::format("PRAGMA application_id = {}", applicationId));
    database_->transact(forWriting, [&] {
        rows::createTables(*database_, 0);
        rows::writeHeader(*database_, run.header);
        for (std::size_t key = 0; key < run.trials.size(); ++key) {
            rows::writeCase(*database_, key, run.trials[key]);
        }
        rows::writeSeconds(*database_, run.seconds);
    });
    run_ = std::move(run);
    holdsRun_ = true;
}

Run RunFile::copy() const {
    const std::scoped_lock lock(mutex_);
    return run_;
}

RunHeader RunFile::header() const {
    const std::scoped_lock lock(mutex_);
    return run_.header;
}

void RunFile::inspect(const std::function<void(const Run&)>& look) const {
    const std::scoped_lock lock(mutex_);
    look(run_);
}

std::vector<std::size_t> RunFile::everyTrial() const {
    const std::scoped_lock lock(mutex_);
    std::vector<std::size_t> all(run_.trials.size());
    std::iota(all.begin(), all.end(), 0);
    return all;
}

void RunFile::commit(const Change& change) {
    const std::scoped_lock lock(mutex_);
    std::map<std::size_t, Trial> edited;
    for (const std::size_t key : change.trials) {
        change.edit(key, edited[key] = run_.trials.at(key));
    }
    if (database_) {
        database_->transact(forWriting, [&] {
            if (const int format = formatOf(*database_); format < rows::version) {
                rows::upgrade(*database_, format, run_);
            }
            if (change.header && *change.header != run_.header) {
                rows::writeHeader(*database_, *change.header);
            }
            for (const auto& [key, trial] : edited) {
                rows::writeFindings(*database_, key, trial, run_.trials[key]);
            }
            rows::writeSeconds(*database_, change.seconds);
        });
    }
    run_.header = change.header.value_or(run_.header);
    for (auto& [key, trial] : edited) {
        run_.trials[key] = std::move(trial);
    }
    for (const auto& [stage, blocks] : change.seconds) {
        for (const auto& [block, seconds] : blocks) {
            run_.seconds[stage][block] = seconds;
        }
    }
}

void RunFile::review(std::size_t trial, std::optional<bool> hallucinated) {
    commit({.trials = {trial},
            .edit = [&](std::size_t, Trial& reviewed) { reviewed.review = hallucinated; }});
}

} // namespace cebag
