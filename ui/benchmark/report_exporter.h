#pragma once

#include "core/identity/image_index.h"
#include "ui/benchmark/run_shelf.h"
#include "ui/figures/report_files.h"

#include <QObject>

class QWidget;

namespace cebag::ui {

/// Takes the user from Export to the saved files, drawing a figure at a time so that the window
/// stays alive.
class ReportExporter : public QObject {
    Q_OBJECT

public:
    ReportExporter(RunShelf& shelf, ImageIndex index, QWidget* window);

    void exportRuns(const QList<RunPointer>& runs);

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

    void start(const RunShelf::Reports& reports, const ExportOptions& options, bool ownIds,
               const std::filesystem::path& path);
    void prepareNext(const std::shared_ptr<Export>& job);
    void fail(const Error& error);

    RunShelf* shelf_;
    ImageIndex index_;
    QWidget* window_;
};

} // namespace cebag::ui
