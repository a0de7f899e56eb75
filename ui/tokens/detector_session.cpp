#include "ui/tokens/detector_session.h"

#include "ui/session/background.h"
#include "ui/session/progress.h"

#include <QDir>

#include <mutex>

namespace cebag::ui {

namespace {

DetectorSession::Kept savedIn(const std::filesystem::path& folder, Trained trained) {
    std::error_code reportedOnSaving;
    std::filesystem::create_directories(folder, reportedOnSaving);
    // Its detector's name came from a file, and must not choose a folder.
    const std::filesystem::path file =
        folder / std::filesystem::path(nameOf(trained) + trainedExtension).filename();
    saveTrained(trained, file);
    return {file, std::make_shared<const Trained>(std::move(trained))};
}

} // namespace

DetectorSession::DetectorSession(const Registry& registry, const hub::Settings& hub,
                                 const ImageIndex& index)
    : supplies_{registry, hub, index} {
    pool_.setMaxThreadCount(1);
}

DetectorSession::~DetectorSession() {
    training_.request_stop();
}

QStringList DetectorSession::inUse() const {
    QStringList names;
    for (const Kept& kept : kept_) {
        if (kept.inUse) {
            names << QFileInfo(kept.file).fileName();
        }
    }
    return names;
}

std::vector<TrainedPointer> DetectorSession::inUseWith(const std::string& model) const {
    std::vector<TrainedPointer> found;
    for (const Kept& kept : kept_) {
        if (kept.inUse && kept.trained->model == model && kept.trained->detector != spanDetector) {
            found.push_back(kept.trained);
        }
    }
    return found;
}

const DetectorSession::Kept* DetectorSession::spanInUse() const {
    const auto found = std::ranges::find_if(kept_, [](const Kept& kept) {
        return kept.inUse && kept.trained->detector == spanDetector;
    });
    return found == kept_.end() ? nullptr : &*found;
}

std::string DetectorSession::spanFile() const {
    return spanInUse() ? spanInUse()->file.string() : "";
}

std::vector<std::string> DetectorSession::spanModels() const {
    return spanInUse() ? modelsOf(*spanInUse()->trained, supplies_.index)
                       : std::vector<std::string>{usualNliModel, usualReader};
}

void DetectorSession::start(const QStringList& inUse) {
    const auto read = [folder = folder(), inUse] {
        std::vector<Result<Kept>> all;
        for (const QFileInfo& file : QDir(folder).entryInfoList(
                 {QString("*") + trainedExtension}, QDir::Files, QDir::Time | QDir::Reversed)) {
            all.push_back(attempt([&] {
                return Kept{file.filesystemFilePath(),
                            std::make_shared<const Trained>(readTrained(file.filesystemFilePath())),
                            inUse.contains(file.fileName())};
            }));
        }
        return all;
    };
    const auto list = [this](const Result<std::vector<Result<Kept>>>& all) {
        for (const Result<Kept>& each :
             all.ok() ? all.value() : std::vector<Result<Kept>>{all.error()}) {
            each.ok() ? kept_.push_back(each.value()) : Q_EMIT failed(each.error());
        }
        Q_EMIT keptChanged();
    };
    inBackground(this, read, list, &pool_);
}

void DetectorSession::add(const Kept& kept) {
    std::erase_if(kept_, [&](const Kept& other) { return other.file == kept.file; });
    kept_.push_back(kept);
    use(kept_.size() - 1, true);
}

void DetectorSession::open(const std::filesystem::path& file) {
    inBackground(
        this, [file, folder = folder()] { return savedIn(folder, readTrained(file)); },
        [this](const Result<Kept>& kept) {
            kept.ok() ? add(kept.value()) : Q_EMIT failed(kept.error());
        });
}

void DetectorSession::use(std::size_t index, bool on) {
    const Trained& chosen = *kept_.at(index).trained;
    for (Kept& other : kept_) {
        const bool rival =
            other.trained->detector == chosen.detector &&
            (other.trained->model == chosen.model || chosen.detector == spanDetector);
        other.inUse = other.inUse && !(on && rival);
    }
    kept_[index].inUse = on;
    Q_EMIT keptChanged();
}

void DetectorSession::remove(std::size_t index) {
    std::error_code failure;
    std::filesystem::remove(kept_.at(index).file, failure);
    if (failure) {
        Q_EMIT failed(
            {kept_[index].file.string() + " cannot be deleted: " + failure.message() + '.',
             "Check the permissions of its folder."});
        return;
    }
    kept_.erase(kept_.begin() + static_cast<std::ptrdiff_t>(index));
    Q_EMIT keptChanged();
}

void DetectorSession::say(const QString& activity, double share) {
    activity_ = activity;
    share_ = share;
    Q_EMIT progressed();
}

void DetectorSession::train(const Lesson& lesson, std::vector<std::string> downloads,
                            const engine::Options& options) {
    std::exchange(training_, {}).request_stop();
    const std::stop_token stop = training_.get_token();
    const auto show = [this, stop](const QString& activity, double share) {
        deliver(this, stop, [=, this] { say(activity, share); });
    };
    Supplies supplies = supplies_;
    supplies.downloads = std::move(downloads);
    supplies.options = options;
    const auto work = [=, folder = folder(), workshop = workshopOf(supplies, show, stop)] {
        Throttle throttle;
        Taught found = teach(lesson, workshop, [&](const std::string& doing, double share) {
            if (throttle.passes(share)) {
                show(qString(doing), share);
            }
        });
        throwIfStopped(stop);
        return savedIn(folder, std::move(found.trained));
    };
    const auto done = [this, stop](const Result<Kept>& kept) {
        if (stop.stop_requested()) {
            return;
        }
        say({}, 0);
        if (!kept.ok()) {
            Q_EMIT failed(kept.error());
            return;
        }
        add(kept.value());
        const Trained& trained = *kept.value().trained;
        Q_EMIT taught(
            tr("%1 is ready and in use. %2")
                .arg(qString(titleOf(trained, supplies_.registry)), qString(trained.labels)));
    };
    inBackground(this, work, done, &pool_);
    say(tr("Starting"), 0);
}

void DetectorSession::cancel() {
    training_.request_stop();
    say({}, 0);
}

} // namespace cebag::ui
