#include "ui/shell/opener.h"

#include "core/exchange/import.h"
#include "core/inference/dataset_source.h"
#include "core/runs/run_file.h"
#include "ui/figures/convert.h"
#include "ui/inspect/inspect_page.h"
#include "ui/session/background.h"
#include "ui/session/progress.h"
#include "ui/shell/columns_dialog.h"
#include "ui/widgets/dialogs.h"

#include <QMessageBox>
#include <QPushButton>

#include <format>
#include <variant>

namespace cebag::ui {

namespace fs = std::filesystem;

Opener::Opener(Registry registry, hub::Settings hub, ImageIndex index, InspectPage& page,
               QWidget* window)
    : registry_(std::move(registry)),
      hub_(std::move(hub)),
      index_(std::move(index)),
      page_(&page),
      window_(window) {}

Opener::~Opener() {
    stop_.request_stop();
}

template <typename Work, typename Done>
void Opener::run(Work work, Done done) {
    ++running_;
    const std::stop_token stop = stop_.get_token();
    const auto finish = [this, stop,
                         done = std::move(done)](const Result<decltype(work(stop))>& result) {
        if (stop.stop_requested()) {
            return;
        }
        --running_;
        if (result.ok()) {
            done(result.value());
        } else {
            Q_EMIT failed(result.error());
        }
        if (running_ == 0) {
            Q_EMIT progressed({});
        }
    };
    inBackground(this, [work = std::move(work), stop] { return work(stop); }, finish, &pool_);
}

void Opener::stop() {
    std::exchange(stop_, {}).request_stop();
    running_ = 0;
    Q_EMIT progressed({});
}

void Opener::chooseFiles() {
    auto* dialog = new FileDialog(window_, tr("Open images, DICOM files, a zip or a table"),
                                  QFileDialog::ExistingFiles);
    // DICOM files have any name, so all files come first.
    dialog->setNameFilters(
        {tr("All files (*)"), tr("Images (*.dcm *.png *.jpg *.jpeg *.tif *.tiff)"),
         tr("Zips (*.zip)"), tr("Tables (*.csv *.tsv *.xlsx *.json *.jsonl *.parquet)")});
    connect(dialog, &QFileDialog::filesSelected, this, &Opener::open);
    present(dialog);
}

void Opener::chooseFolder() {
    auto* dialog =
        new FileDialog(window_, tr("Open a study's or a dataset's folder"), QFileDialog::Directory);
    connect(dialog, &QFileDialog::filesSelected, this, &Opener::open);
    present(dialog);
}

void Opener::open(const QStringList& paths) {
    if (paths.isEmpty()) {
        return;
    }
    Q_EMIT started();
    Q_EMIT progressed(tr("Opening"));
    struct Sorted {
        Paths datasets;
        Paths results;
        Paths others;
    };
    const auto sort = [this, paths](const std::stop_token& stop) {
        Sorted sorted;
        for (const QString& path : paths) {
            throwIfStopped(stop);
            const fs::path native = QFileInfo(path).filesystemAbsoluteFilePath();
            if (isMeantAsRun(native) || looksLikeResults(native)) {
                sorted.results.push_back(native);
            } else {
                (registry_.findReader(native) ? sorted.datasets : sorted.others).push_back(native);
            }
        }
        return sorted;
    };
    run(sort, [this](const Sorted& sorted) {
        for (const fs::path& path : sorted.datasets) {
            readDataset(path, {});
        }
        if (!sorted.others.empty()) {
            readStudies(sorted.others);
        }
        if (!sorted.results.empty()) {
            Q_EMIT resultsFound(sorted.results);
        }
    });
}

void Opener::readDataset(const fs::path& path, const DatasetOptions& options) {
    using Outcome = std::variant<std::shared_ptr<const Dataset>, UnclearColumns>;
    Q_EMIT progressed(tr("Reading the cases"));
    const auto read = [=, this](const std::stop_token& stop) -> Outcome {
        DatasetOptions all = options;
        all.findById = index_.finder(options.images, stop);
        all.passageById = std::bind_front(&ImageIndex::passage, index_);
        all.stop = stop;
        try {
            return std::make_shared<const Dataset>(registry_.readDataset(path, all));
        } catch (const UnclearColumns& unclear) {
            return unclear;
        }
    };
    run(read, [=, this](const Outcome& outcome) {
        if (const auto* dataset = std::get_if<std::shared_ptr<const Dataset>>(&outcome)) {
            showDataset(*dataset, path, options);
            return;
        }
        const auto& unclear = std::get<UnclearColumns>(outcome);
        if (identifiersHidden_) {
            // The dialog would show the table's first rows.
            Q_EMIT failed(unclear);
            return;
        }
        auto* dialog = new ColumnsDialog(unclear, window_);
        connect(dialog, &QDialog::accepted, this,
                [=, this] { readDataset(path, {dialog->columns(), options.images}); });
        present(dialog);
    });
}

void Opener::showDataset(const std::shared_ptr<const Dataset>& read, const fs::path& path,
                         const DatasetOptions& options) {
    const Dataset& dataset = *read;
    // Opening a dataset again replaces it, and another of the same name must not.
    std::string name = dataset.name;
    for (int number = 2; datasets_.try_emplace(name, path).first->second != path; ++number) {
        name = std::format("{} ({})", dataset.name, number);
    }
    page_->addDataset(dataset, name);
    if (!dataset.cases.empty()) {
        Q_EMIT datasetOpened({qString(name),
                              {path.string(), {}, options.columns, {}, options.images.string()},
                              read});
    }
    if (dataset.skipped.empty()) {
        if (dataset.cases.empty()) {
            Q_EMIT failed({std::format("{} lists no questions.", path.string()),
                           "Check that it is the file you meant."});
        }
        return;
    }
    leftOut_.clear();
    for (const SkippedRow& row : dataset.skipped) {
        QStringList place{qString(row.file), row.row > 0 ? tr("row %1").arg(row.row) : QString()};
        place.removeAll(QString());
        leftOut_.append({place.join(", "), qString(row.reason)});
    }
    findImages_ = [=, this] {
        auto* dialog = new FileDialog(window_, tr("Choose the folder that holds the images"),
                                      QFileDialog::Directory);
        connect(dialog, &QFileDialog::fileSelected, this, [=, this](const QString& folder) {
            Q_EMIT started();
            readDataset(path, {options.columns, QFileInfo(folder).filesystemAbsoluteFilePath()});
        });
        present(dialog);
    };
    Q_EMIT leftOut({std::format("Rows left out: {} of {}.", dataset.skipped.size(),
                                dataset.skipped.size() + dataset.cases.size()),
                    dataset.cases.empty() ? "The details give each one's reason."
                                          : "The other cases are open."});
}

void Opener::readStudies(const Paths& roots) {
    Q_EMIT studiesStarted();
    const int opening = openings_++;
    const auto index = [=, this](const std::stop_token& stop) {
        const auto onProgress = [&](const StudyIndex& soFar) {
            deliver(this, stop, [this, opening, files = soFar.filesRead, series = soFar.series] {
                Q_EMIT progressed(tr("Reading: %1 files").arg(files));
                page_->addSeries(opening, series);
            });
        };
        return indexStudies(roots, onProgress, stop);
    };
    run(index, [=, this](const StudyIndex& whole) {
        page_->addSeries(opening, whole.series);
        showStudies(whole, roots);
    });
}

void Opener::showStudies(const StudyIndex& index, const Paths& roots) {
    Sources pictures;
    leftOut_.clear();
    findImages_ = nullptr;
    for (const SkippedFile& file : index.skipped) {
        // Beside a study they are mostly a viewer's icons, unless the user chose them.
        if (file.picture &&
            (index.series.empty() || std::ranges::count(roots, fs::path(file.path)) > 0)) {
            pictures.push_back(file.picture);
        } else if (file.reportOn && !index.series.empty()) {
            page_->addReport(*file.reportOn, file.path);
        } else if (index.series.empty() ||
                   !qString(file.path).endsWith("/DICOMDIR", Qt::CaseInsensitive)) {
            // Every disc has that one, and a message that always comes is soon not read.
            const fs::path name =
                fs::path(file.path).lexically_proximate(roots.front().parent_path());
            leftOut_.append({qString(name.string()), qString(file.reason)});
        }
    }
    if (!pictures.empty()) {
        page_->addImages(pictures);
    }
    const bool nothing = pictures.empty() && index.series.empty();
    if (nothing && leftOut_.size() <= 1) {
        const SkippedFile only = index.skipped.empty()
                                     ? SkippedFile{roots.front().string(), "It is empty."}
                                     : index.skipped.front();
        Q_EMIT failed({std::format("{} has no image to open. {}", only.path, only.reason),
                       std::format("Choose DICOM, PNG, JPEG or TIFF images, or a dataset ({}).",
                                   registry_.datasetNames())});
    } else if (!leftOut_.isEmpty()) {
        Q_EMIT leftOut({std::format("Files left out: {}.", leftOut_.size()),
                        nothing ? "None is an image. The details give each one's reason."
                                : "The images are open."});
    }
}

void Opener::reportNotes(const QStringList& notes) {
    leftOut_.clear();
    findImages_ = nullptr;
    for (const QString& note : notes) {
        leftOut_.append({QString::number(leftOut_.size() + 1), note});
    }
    Q_EMIT leftOut({std::format("Notes on what was read: {}.", notes.size()),
                    "The details say what was taken, assumed or left out."});
}

void Opener::showLeftOut() {
    present(new LeftOutDialog(identifiersHidden_ ? LeftOutDialog::hidden() : leftOut_, findImages_,
                              window_));
}

void Opener::setIdentifiersHidden(bool hidden) {
    identifiersHidden_ = hidden;
}

void Opener::openFromHub(const QString& id) {
    if (isDatasetOnThisMachine(id.toStdString(), hub_)) {
        Q_EMIT started();
        readDataset(locateDataset(id.toStdString(), hub_), {});
        return;
    }
    auto* question = new QMessageBox(QMessageBox::Question, tr("Download this dataset?"), {},
                                     QMessageBox::Yes | QMessageBox::No, window_);
    question->setTextFormat(Qt::PlainText);
    question->setText(downloadNotice(id.toStdString(), hub_));
    connect(question->button(QMessageBox::Yes), &QPushButton::clicked, this,
            [this, id] { download(id.toStdString()); });
    present(question);
}

void Opener::download(const std::string& id) {
    Q_EMIT started();
    Q_EMIT progressed(tr("Contacting the hub"));
    const auto fetch = [this, id](const std::stop_token& stop) {
        Throttle throttle;
        const auto onProgress = [&](const hub::Progress& progress) {
            if (throttle.passes(shareOf(progress))) {
                deliver(this, stop, [this, progress] { Q_EMIT progressed(describe(progress)); });
            }
        };
        return fetchDataset(id, hub_, onProgress, stop);
    };
    run(fetch, [this](const fs::path& folder) { readDataset(folder, {}); });
}

} // namespace cebag::ui
