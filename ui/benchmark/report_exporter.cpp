#include "ui/benchmark/report_exporter.h"

#include "core/risk/assessment.h"
#include "ui/benchmark/export_dialog.h"
#include "ui/figures/convert.h"
#include "ui/session/background.h"
#include "ui/widgets/dialogs.h"

#include <QTimer>

namespace cebag::ui {

ReportExporter::ReportExporter(RunShelf& shelf, ImageIndex index, QWidget* window)
    : QObject(window), shelf_(&shelf), index_(std::move(index)), window_(window) {}

void ReportExporter::exportRuns(const QList<RunPointer>& runs) {
    const auto startWith = [this](const Choice& choice, const RunShelf::Reports& reports) {
        std::vector<std::shared_ptr<const Run>> read(reports.size());
        std::ranges::transform(reports, read.begin(), &Report::run);
        start(choice, read, [=](const ExportOptions& all) { return exportFilesOf(reports, all); });
    };
    const bool one = runs.size() == 1;
    choose(new ExportDialog(one ? tr("Export the run") : tr("Export %1 runs").arg(runs.size()),
                            tr("Every table and figure, the evidence, and a paragraph of methods."),
                            window_),
           one ? qString(prefixOf(runs.front()->report->run->header)) : "cebag_results",
           [=, this](const Choice& choice) {
               shelf_->reread(runs, [=, this](const Result<RunShelf::Reports>& reports) {
                   reports.ok() ? startWith(choice, reports.value()) : fail(reports.error());
               });
           });
}

void ReportExporter::exportRisk(const std::shared_ptr<const Assessment>& assessment,
                                double threshold) {
    choose(new ExportDialog(tr("Export the risks"),
                            tr("Each case's risk, and every table and figure of this page."),
                            window_),
           qString(prefixOf(assessment->run->header) + "_risk"), [=, this](const Choice& choice) {
               start(choice, {assessment->run}, [=](const ExportOptions& all) {
                   return exportFilesOf(assessment, threshold, all);
               });
           });
}

void ReportExporter::choose(ExportDialog* dialog, const QString& name,
                            const std::function<void(const Choice&)>& then) {
    connect(dialog, &QDialog::accepted, this, [=, this] {
        const bool zip = dialog->wantsZip();
        auto* place =
            new FileDialog(window_, zip ? tr("Export as a zip") : tr("Export into a folder"),
                           zip ? QFileDialog::AnyFile : QFileDialog::Directory);
        if (zip) {
            place->setAcceptMode(QFileDialog::AcceptSave);
            place->setDefaultSuffix("zip");
            place->selectFile(name);
        }
        connect(
            place, &QFileDialog::fileSelected, this,
            [=, this, options = dialog->options(), ownIds = dialog->wantsOwnIds()](QString file) {
                file += zip && !file.endsWith(".zip", Qt::CaseInsensitive) ? ".zip" : "";
                Q_EMIT progressed(tr("Exporting"));
                then({options, ownIds, QFileInfo(file).filesystemFilePath()});
            });
        present(place);
    });
    present(dialog);
}

void ReportExporter::start(
    const Choice& choice, const std::vector<std::shared_ptr<const Run>>& runs,
    const std::function<std::vector<ExportFile>(const ExportOptions&)>& list) {
    const auto plan = [=, index = index_] {
        ExportOptions all = choice.options;
        for (std::size_t i = 0; choice.ownIds && i < runs.size(); ++i) {
            all.ownIds.push_back(index.ownIds(runs[i]->header.ownIdsKey));
        }
        return std::make_shared<Export>(choice.path, list(all));
    };
    inBackground(this, plan, [this](const Result<std::shared_ptr<Export>>& job) {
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
