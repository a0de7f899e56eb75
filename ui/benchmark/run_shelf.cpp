#include "ui/benchmark/run_shelf.h"

#include "core/experiment/outside.h"
#include "core/report/wording.h"
#include "ui/figures/convert.h"
#include "ui/session/background.h"

#include <QDir>
#include <QElapsedTimer>

#include <format>

namespace cebag::ui {

namespace fs = std::filesystem;

namespace {

constexpr int latestRuns = 8;
/// While a run is going on its intervals are rougher, which leaves the cores to the model.
constexpr int liveResamples = 200;

QStringList qStrings(const std::vector<std::string>& texts) {
    QStringList list;
    std::ranges::transform(texts, std::back_inserter(list), qString);
    return list;
}

fs::path freeNameIn(const fs::path& folder, const RunHeader& header) {
    std::error_code reportedOnOpening;
    fs::create_directories(folder, reportedOnOpening);
    for (int number = 1;; ++number) {
        fs::path path = folder / std::format("{}-{}{}", prefixOf(header), number, runExtension);
        if (!fs::exists(path, reportedOnOpening)) {
            return path;
        }
    }
}

QString stateOf(const OpenRun& run) {
    if (!run.activity.isEmpty() || !run.report) {
        return run.activity;
    }
    const std::size_t cases = run.report->run->trials.size();
    const std::size_t pending = run.report->counts.pending;
    return pending > 0 ? RunShelf::tr("Unfinished: %1 of %2").arg(cases - pending).arg(cases)
                       : qString(counted(cases, "case"));
}

} // namespace

RunShelf::RunShelf(Registry registry, ImageIndex index)
    : registry_(std::move(registry)), index_(std::move(index)) {
    reports_.setMaxThreadCount(1);
    changes_.setMaxThreadCount(1);
}

RunShelf::~RunShelf() {
    closing_.request_stop();
}

std::shared_ptr<RunFile> RunShelf::writerOf(const fs::path& path) {
    const std::scoped_lock lock(mutex_);
    std::weak_ptr<RunFile>& known = writers_[fs::weakly_canonical(path)];
    std::shared_ptr<RunFile> writer = known.lock();
    if (!writer) {
        known = writer = std::make_shared<RunFile>(path);
    }
    return writer;
}

std::shared_ptr<const Report> RunShelf::reportAt(const fs::path& path,
                                                 const ReportOptions& options) {
    std::unique_lock lock(mutex_);
    std::shared_ptr<RunFile> writer = writers_[fs::weakly_canonical(path)].lock();
    lock.unlock();
    auto run =
        std::make_shared<const Run>(writer && writer->holdsRun() ? writer->copy() : readRun(path));
    writer.reset();
    return std::make_shared<const Report>(reportOf(std::move(run), registry_, options));
}

RunPointer RunShelf::addWaiting(const QString& title) {
    beginInsertRows({}, rowCount(), rowCount());
    runs_.append(std::make_shared<OpenRun>(fs::path(), title, tr("Waiting")));
    endInsertRows();
    return runs_.back();
}

RunPointer RunShelf::list(const fs::path& path) {
    const auto known = std::ranges::find(runs_, path, &OpenRun::path);
    RunPointer run = known == runs_.end() ? addWaiting(tr("Reading…")) : *known;
    if (run->path.empty()) {
        run->path = path;
        run->activity.clear();
    }
    refresh(run);
    return run;
}

void RunShelf::setPath(const RunPointer& run, const fs::path& path) {
    for (const RunPointer& other : QList(runs_)) {
        if (other != run && other->path == path && other->activity.isEmpty()) {
            remove(other);
        }
    }
    run->path = path;
    refresh(run);
}

void RunShelf::open(const Paths& paths) {
    const auto work = [this, paths] {
        std::pair<Paths, QStringList> runsAndNotes;
        Paths others;
        for (const fs::path& path : paths) {
            (isMeantAsRun(path) ? runsAndNotes.first : others).push_back(path);
        }
        if (!others.empty()) {
            Imported imported = importRuns(others, {.stop = closing_.get_token()});
            runsAndNotes.second = qStrings(imported.notes);
            for (ImportedRun& run : imported.runs) {
                runsAndNotes.first.push_back(freeNameIn(folder(), run.run.header));
                adopt(run.run, registry_);
                store(std::move(run), *writerOf(runsAndNotes.first.back()), index_);
            }
        }
        return runsAndNotes;
    };
    const auto done = [this](const Result<std::pair<Paths, QStringList>>& result) {
        if (!result.ok()) {
            Q_EMIT failed(result.error());
            return;
        }
        QList<RunPointer> runs;
        for (const fs::path& path : result.value().first) {
            runs.append(list(path));
        }
        Q_EMIT opened(runs);
        Q_EMIT noted(result.value().second);
    };
    inBackground(this, work, done, &changes_);
}

void RunShelf::openLatest() {
    if (std::exchange(latestListed_, true)) {
        return;
    }
    const auto find = [folder = folder()] {
        Paths latest;
        for (const QFileInfo& file :
             QDir(folder).entryInfoList({QString("*") + runExtension}, QDir::Files, QDir::Time)) {
            if (latest.size() < latestRuns && isRunFile(file.filesystemFilePath())) {
                latest.push_back(file.filesystemFilePath());
            }
        }
        return latest;
    };
    inBackground(
        this, find,
        [this](const Result<Paths>& latest) {
            for (const fs::path& path : latest.ok() ? latest.value() : Paths()) {
                list(path);
            }
        },
        &changes_);
}

void RunShelf::refresh(const RunPointer& run) {
    if (run->path.empty() || rowOf(run) < 0) {
        return;
    }
    if (const auto [entry, idle] = refreshing_.try_emplace(run, false); !idle) {
        entry->second = true;
        return;
    }
    const bool live = !run->activity.isEmpty();
    ReportOptions options{
        .threads = live ? 1 : 0, .stop = closing_.get_token(), .leftOut = run->leftOut};
    options.resamples = live ? liveResamples : options.resamples;
    const auto work = [this, path = run->path, options] { return reportAt(path, options); };
    QElapsedTimer clock;
    clock.start();
    const auto done = [=, this](const Result<std::shared_ptr<const Report>>& report) {
        if (report.ok()) {
            run->title = qString(titleOf(report.value()->run->header));
            std::shared_ptr<const Report> old = std::exchange(run->report, report.value());
            std::erase_if(run->earlier, std::mem_fn(&std::weak_ptr<const Report>::expired));
            run->earlier.push_back(old);
            announce(run);
            dropInBackground(std::move(old));
        } else {
            remove(run->report ? nullptr : run);
            Q_EMIT failed(report.error());
        }
        run->rest.setRemainingTime(10 * clock.elapsed());
        if (refreshing_.extract(run).mapped()) {
            refresh(run);
        }
    };
    inBackground(this, work, done, &reports_);
}

void RunShelf::noteProgress(const RunPointer& run) {
    if (run->rest.hasExpired() && !refreshing_.contains(run)) {
        refresh(run);
    }
}

void RunShelf::reread(const QList<RunPointer>& runs,
                      std::function<void(const Result<Reports>&)> done) {
    std::vector<std::pair<fs::path, ReportOptions>> wanted;
    for (const RunPointer& run : runs) {
        wanted.emplace_back(run->path,
                            ReportOptions{.stop = closing_.get_token(), .leftOut = run->leftOut});
    }
    const auto work = [this, wanted] {
        Reports reports;
        for (const auto& [path, options] : wanted) {
            reports.push_back(reportAt(path, options));
        }
        return reports;
    };
    inBackground(this, work, std::move(done), &changes_);
}

void RunShelf::review(const RunPointer& run, std::size_t trial, std::optional<bool> hallucinated) {
    run->reviews[trial] = hallucinated;
    storeReview(run, trial, [=](Trial& reviewed) { reviewed.review = hallucinated; });
}

void RunShelf::reviewClaims(const RunPointer& run, std::size_t trial,
                            const std::map<TextSpan, bool>& wrong) {
    run->claimReviews[trial] = wrong;
    storeReview(run, trial, [=](Trial& reviewed) { reviewed.claimReviews = wrong; });
}

void RunShelf::storeReview(const RunPointer& run, std::size_t trial,
                           const std::function<void(Trial&)>& edit) {
    const auto work = [=, this, path = run->path, id = run->report->run->trials.at(trial).id] {
        const std::shared_ptr<RunFile> file = writerOf(path);
        bool same = false;
        file->inspect([&](const Run& stored) {
            same = trial < stored.trials.size() && stored.trials[trial].id == id;
        });
        if (!same) {
            throw Error(std::format("The run {} has gone, or is another now.", path.string()),
                        "Open it again.");
        }
        file->commit({.trials = {trial}, .edit = [&](std::size_t, Trial& one) { edit(one); }});
        return true;
    };
    inBackground(
        this, work,
        [=, this](const Result<bool>& stored) {
            if (!stored.ok()) {
                run->reviews.erase(trial);
                run->claimReviews.erase(trial);
                Q_EMIT reviewFailed(run, trial);
                Q_EMIT failed({"Your review was not saved. " + stored.error().cause(),
                               stored.error().nextStep()});
            }
            refresh(run);
        },
        &changes_);
}

void RunShelf::addScores(const RunPointer& run, const fs::path& table) {
    const auto work = [this, path = run->path, table] {
        return qStrings(cebag::addScores(*writerOf(path), table, {}, registry_, index_));
    };
    inBackground(
        this, work,
        [this, run](const Result<QStringList>& notes) {
            Q_EMIT(notes.ok() ? noted(notes.value()) : failed(notes.error()));
            refresh(run);
        },
        &changes_);
}

void RunShelf::setActivity(const RunPointer& run, const QString& activity) {
    run->activity = activity;
    announce(run);
}

void RunShelf::announce(const RunPointer& run) {
    if (const int row = rowOf(run); row >= 0) {
        Q_EMIT dataChanged(index(row), index(row));
    }
    Q_EMIT changed(run);
}

void RunShelf::remove(const RunPointer& run) {
    if (const int row = rowOf(run); row >= 0) {
        beginRemoveRows({}, row, row);
        runs_.removeAt(row);
        endRemoveRows();
    }
}

RunPointer RunShelf::at(int row) const {
    return runs_.value(row);
}

RunPointer RunShelf::runOf(const std::shared_ptr<const Report>& report) const {
    const auto found = std::ranges::find_if(runs_, [&](const RunPointer& run) {
        return run->report == report ||
               std::ranges::count(run->earlier, report, &std::weak_ptr<const Report>::lock) > 0;
    });
    return found == runs_.end() ? nullptr : *found;
}

int RunShelf::rowOf(const RunPointer& run) const {
    return static_cast<int>(runs_.indexOf(run));
}

int RunShelf::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(runs_.size());
}

QVariant RunShelf::data(const QModelIndex& index, int role) const {
    const RunPointer run = at(index.row());
    if (run && role == Qt::DisplayRole) {
        return QString(run->title).replace(" · ", "\n") + '\n' + stateOf(*run);
    }
    if (run && run->report && role == Qt::ToolTipRole) {
        return literally(qString(captionOf(*run->report)));
    }
    return {};
}

} // namespace cebag::ui
