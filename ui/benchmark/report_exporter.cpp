#include "ui/benchmark/report_exporter.h"

#include "ui/benchmark/export_dialog.h"
#include "ui/figures/convert.h"
#include "ui/session/background.h"
#include "ui/widgets/dialogs.h"

#include <QTimer>

namespace cebag::ui {

ReportExporter::ReportExporter(RunShelf& shelf, ImageIndex index, QWidget* window)
    : QObject(window), shelf_(&shelf), index_(std::move(index)), window_(window) {}

void ReportExporter::exportRuns(const QList<RunPointer>& runs) {
    auto* dialog = new ExportDialog(static_cast<std::size_t>(runs.size()), window_);
    connect(dialog, &QDialog::accepted, this, [=, this] {
        const bool zip = dialog->wantsZip();
        auto* place =
            new FileDialog(window_, zip ? tr("Export as a zip") : tr("Export into a folder"),
                           zip ? QFileDialog::AnyFile : QFileDialog::Directory);
        if (zip) {
            place->setAcceptMode(QFileDialog::AcceptSave);
            place->setDefaultSuffix("zip");
            place->selectFile(runs.size() == 1
                                  ? qString(prefixOf(runs.front()->report->run->header))
                                  : "cebag_results");
        }
        connect(
            place, &QFileDialog::fileSelected, this,
            [=, this, options = dialog->options(), ownIds = dialog->wantsOwnIds()](QString name) {
                name += zip && !name.endsWith(".zip", Qt::CaseInsensitive) ? ".zip" : "";
                Q_EMIT progressed(tr("Exporting"));
                shelf_->reread(runs, [=, this](const Result<RunShelf::Reports>& reports) {
                    reports.ok() ? start(reports.value(), options, ownIds,
                                         QFileInfo(name).filesystemFilePath())
                                 : fail(reports.error());
                });
            });
        present(place);
    });
    present(dialog);
}

void ReportExporter::start(const RunShelf::Reports& reports, const ExportOptions& options,
                           bool ownIds, const std::filesystem::path& path) {
    const auto list = [=, index = index_] {
        ExportOptions all = options;
        for (const auto& report : ownIds ? reports : RunShelf::Reports()) {
            all.ownIds.push_back(index.ownIds(report->run->header.ownIdsKey));
        }
        return std::make_shared<Export>(path, exportFilesOf(reports, all));
    };
    inBackground(this, list, [this](const Result<std::shared_ptr<Export>>& job) {
        job.ok() ? prepareNext(job.value()) : fail(job.error());
    });
}

void ReportExporter::prepareNext(const std::shared_ptr<Export>& job) {
    if (job->prepared.size() < job->files.size()) {
        const ExportFile& file = job->files[job->prepared.size()];
        const auto bytes = attempt(file.prepare);
        if (!bytes.ok()) {
            fail(bytes.error());
            return;
        }
        job->prepared.push_back({file.name, bytes.value()});
        QTimer::singleShot(1, this, [this, job] { prepareNext(job); });
        return;
    }
    const auto save = [job] {
        saveExport(job->path, job->prepared, {});
        return job->prepared.size();
    };
    inBackground(this, save, [this](const Result<std::size_t>& files) {
        files.ok() ? Q_EMIT progressed(tr("Exported %1 files").arg(files.value()))
                   : fail(files.error());
    });
}

void ReportExporter::fail(const Error& error) {
    Q_EMIT progressed({});
    Q_EMIT failed(error);
}

} // namespace cebag::ui
