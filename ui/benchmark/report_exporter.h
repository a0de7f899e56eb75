#pragma once

#include "core/identity/image_index.h"
#include "ui/benchmark/run_shelf.h"
#include "ui/figures/report_files.h"

#include <QObject>

class QWidget;

namespace cebag::ui {

class ExportDialog;

/// Takes the user from Export to the saved files, drawing a figure at a time so that the window
/// stays alive.
class ReportExporter : public QObject {
    Q_OBJECT

public:
    ReportExporter(RunShelf& shelf, ImageIndex index, QWidget* window);

    void exportRuns(const QList<RunPointer>& runs);
    void exportRisk(const std::shared_ptr<const Assessment>& assessment, double threshold);

Q_SIGNALS:
    void progressed(const QString& doing);
    /// It may name a file.
    void failed(const cebag::Error& error);

private:
    struct Export {
        std::filesystem::path path;
        std::vector<ExportFile> files;
        std::vector<PreparedFile> prepared;
    };

    struct Choice {
        ExportOptions options;
        bool ownIds = false;
        std::filesystem::path path;
    };

    /// Asks how and where. `name` is offered for a zip.
    void choose(ExportDialog* dialog, const QString& name,
                const std::function<void(const Choice&)>& then);
    /// `list` is called on another thread, with the own ids of `runs` if they were asked for.
    void start(const Choice& choice, const std::vector<std::shared_ptr<const Run>>& runs,
               const std::function<std::vector<ExportFile>(const ExportOptions&)>& list);
    void prepareNext(const std::shared_ptr<Export>& job);
    void fail(const Error& error);

    RunShelf* shelf_;
    ImageIndex index_;
    QWidget* window_;
};

} // namespace cebag::ui
