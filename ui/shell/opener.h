#pragma once

#include "core/extension/registry.h"
#include "core/hub/hub.h"
#include "core/identity/image_index.h"
#include "core/imaging/study.h"
#include "ui/session/open_dataset.h"
#include "ui/shell/left_out_dialog.h"

#include <QObject>
#include <QThreadPool>

#include <map>

namespace cebag::ui {

class InspectPage;

/// Opens whatever the user chooses or drops, off the UI thread: datasets, tables, studies, images.
class Opener : public QObject {
    Q_OBJECT

public:
    Opener(Registry registry, hub::Settings hub, ImageIndex index, InspectPage& page,
           QWidget* window);
    ~Opener() override;

    void chooseFiles();
    void chooseFolder();
    void open(const QStringList& paths);
    /// Opens a dataset from the cache, after asking leave to download it if it is not there.
    void openFromHub(const QString& id);
    /// What has been listed stays.
    void stop();
    void setIdentifiersHidden(bool hidden);

    /// Passes on what another reader has left out or assumed, through leftOut().
    void reportNotes(const QStringList& notes);
    /// Shows the files or rows of the last leftOut().
    void showLeftOut();

Q_SIGNALS:
    void started();
    void studiesStarted();
    void datasetOpened(const cebag::ui::OpenDataset& dataset);
    /// Runs, and work done elsewhere, which are not for the Inspect page.
    void resultsFound(const std::vector<std::filesystem::path>& paths);
    /// Empty when nothing is being opened any more.
    void progressed(const QString& doing);
    /// It may name a file.
    void failed(const cebag::Error& error);
    /// It names none.
    void leftOut(const cebag::Error& summary);

private:
    using Paths = std::vector<std::filesystem::path>;

    /// Runs `work` with a way to report to the UI thread, and then `done` unless it failed.
    template <typename Work, typename Done>
    void run(Work work, Done done);
    void readDataset(const std::filesystem::path& path, const DatasetOptions& options);
    void showDataset(const std::shared_ptr<const Dataset>& read, const std::filesystem::path& path,
                     const DatasetOptions& options);
    void readStudies(const Paths& roots);
    void showStudies(const StudyIndex& index, const Paths& roots);
    void download(const std::string& id);

    Registry registry_;
    hub::Settings hub_;
    ImageIndex index_;
    InspectPage* page_;
    QWidget* window_;
    bool identifiersHidden_ = false;
    std::map<std::string, std::filesystem::path>
        datasets_; ///< By the names that they are shown under.
    int openings_ = 0;
    int running_ = 0;
    std::stop_source stop_;
    QList<LeftOutDialog::Item> leftOut_;
    std::function<void()> findImages_;
    QThreadPool pool_; ///< Last, so that its threads end before anything that they use.
};

} // namespace cebag::ui
