#include "ui/benchmark/report_exporter.h"

#include "core/experiment/outside.h"
#include "ui/benchmark/export_dialog.h"
#include "ui/figures/convert.h"
#include "ui/session/background.h"
#include "ui/widgets/dialogs.h"

#include <QTimer>

namespace cebag::ui {

ReportExporter::ReportExporter(Registry registry, ImageIndex index, QWidget* window)
    : QObject(window), registry_(std::move(registry)), index_(std::move(index)), window_(window) {}

void ReportExporter::exportReports(const Reports& reports) {
    auto* dialog = new ExportDialog(reports.size(), window_);
    connect(dialog, &QDialog::accepted, this, [=, this] {
        const bool zip = dialog->wantsZip();
        auto* place =
            new FileDialog(window_, zip ? tr("Export as a zip") : tr("Export into a folder"),
                           zip ? QFileDialog::AnyFile : QFileDialog::Directory);
        if (zip) {
            place->setAcceptMode(QFileDialog::AcceptSave);
            place->setDefaultSuffix("zip");
            place->selectFile(reports.size() == 1 ? qString(prefixOf(reports.front()->run->header))
                                                  : "cebag_results");
        }
        connect(
            place, &QFileDialog::fileSelected, this,
            [=, this, options = dialog->options(), ownIds = dialog->wantsOwnIds()](QString name) {
                name += zip && !name.endsWith(".zip", Qt::CaseInsensitive) ? ".zip" : "";
                start(reports, options, ownIds, QFileInfo(name).filesystemFilePath());
            });
        present(place);
    });
    present(dialog);
}

void ReportExporter::start(const Reports& reports, const ExportOptions& options, bool ownIds,
                           const std::filesystem::path& path) {
    Q_EMIT progressed(tr("Exporting"));
    const auto list = [=, registry = registry_, index = index_] {
        Reports whole;
        ExportOptions all = options;
        for (const auto& report : reports) {
            // That of a run in progress has rougher intervals.
            whole.push_back(report->resamples == ReportOptions().resamples
                                ? report
                                : std::make_shared<const Report>(reportOf(report->run, registry)));
            if (ownIds) {
                all.ownIds.push_back(ownIdsOf(report->run->header, index));
            }
        }
        return std::make_shared<Export>(path, exportFilesOf(whole, all));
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
