#pragma once

#include "core/identity/image_index.h"
#include "core/runs/run_file.h"
#include "ui/benchmark/open_run.h"

#include <QAbstractListModel>
#include <QThreadPool>

#include <functional>
#include <mutex>
#include <set>

namespace cebag::ui {

/// The runs that are open, each with a report that follows its file. It is a run's writer only
/// while it changes it, so the command line can go on with a run that is on show.
class RunShelf : public QAbstractListModel {
    Q_OBJECT

public:
    using Paths = std::vector<std::filesystem::path>;

    RunShelf(Registry registry, ImageIndex index);
    ~RunShelf() override;

    /// Where runs are kept unless the user says otherwise.
    std::filesystem::path folder() const { return index_.folder().parent_path() / "runs"; }

    /// Runs, and work done elsewhere, which becomes runs in folder().
    void open(const Paths& paths);
    /// Lists the latest in folder(), the first time that it is called.
    void openLatest();
    RunPointer addWaiting(const QString& title);
    /// It takes the place of any other entry for that file.
    void setPath(const RunPointer& run, const std::filesystem::path& path);
    void setActivity(const RunPointer& run, const QString& activity);
    void remove(const RunPointer& run);
    /// Reads it again, soon.
    void refresh(const RunPointer& run);
    /// The same, but so seldom that reports take a small share of the time, however large the run.
    void noteProgress(const RunPointer& run);
    using Reports = std::vector<std::shared_ptr<const Report>>;
    /// Whole reports of what their files hold, once every change that was asked for is in them.
    void reread(const QList<RunPointer>& runs, std::function<void(const Result<Reports>&)> done);

    void review(const RunPointer& run, std::size_t trial, std::optional<bool> hallucinated);
    /// In place of those that the trial has.
    void reviewClaims(const RunPointer& run, std::size_t trial,
                      const std::map<TextSpan, bool>& wrong);
    void addScores(const RunPointer& run, const std::filesystem::path& table);

    /// The window's one writer of that file. For any thread but the UI's.
    std::shared_ptr<RunFile> writerOf(const std::filesystem::path& path);

    RunPointer at(int row) const;
    /// Null if it has been closed.
    RunPointer runOf(const std::shared_ptr<const Report>& report) const;
    int rowOf(const RunPointer& run) const;
    int rowCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;

Q_SIGNALS:
    /// The user asked for these.
    void opened(const QList<cebag::ui::RunPointer>& runs);
    /// Its report or its activity.
    void changed(const cebag::ui::RunPointer& run);
    void reviewFailed(const cebag::ui::RunPointer& run, std::size_t trial);
    /// These two may name a file.
    void failed(const cebag::Error& error);
    void noted(const QStringList& notes);

private:
    RunPointer list(const std::filesystem::path& path);
    std::shared_ptr<const Report> reportAt(const std::filesystem::path& path,
                                           const ReportOptions& options);
    void storeReview(const RunPointer& run, std::size_t trial,
                     const std::function<void(Trial&)>& edit);
    void announce(const RunPointer& run);

    const Registry registry_;
    const ImageIndex index_;
    QList<RunPointer> runs_;
    std::map<RunPointer, bool> refreshing_; ///< With whether it has changed again since.
    bool latestListed_ = false;
    std::mutex mutex_;
    std::map<std::filesystem::path, std::weak_ptr<RunFile>> writers_;
    std::stop_source closing_;
    // Last, so that their threads end before anything that those use.
    QThreadPool reports_;
    QThreadPool changes_; ///< One thread, so that reviews are stored in the order they were made.
};

} // namespace cebag::ui
