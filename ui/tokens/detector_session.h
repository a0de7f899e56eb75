#pragma once

#include "core/experiment/consulting.h"
#include "core/experiment/teaching.h"
#include "ui/session/workshop.h"

#include <QObject>
#include <QStringList>
#include <QThreadPool>

namespace cebag::ui {

/// The trained detectors that this machine keeps, which of them are in use, and the training of
/// another, on a thread of its own.
class DetectorSession : public QObject {
    Q_OBJECT

public:
    struct Kept {
        std::filesystem::path file;
        TrainedPointer trained;
        bool inUse = false;
    };

    DetectorSession(const Registry& registry, const hub::Settings& hub, const ImageIndex& index);
    ~DetectorSession() override;

    const Supplies& supplies() const { return supplies_; }
    const std::vector<Kept>& kept() const { return kept_; }
    /// The names of their files, which identify nobody.
    QStringList inUse() const;
    /// Those in use that go by this answering model's name.
    std::vector<TrainedPointer> inUseWith(const std::string& model) const;
    /// Empty for the built-in one.
    std::string spanFile() const;
    std::vector<std::string> spanModels() const;

    /// Reads the folder in which they are kept.
    void start(const QStringList& inUse);
    /// Keeps a copy, and uses it.
    void open(const std::filesystem::path& file);
    /// It takes the place of any of its kind for the same model.
    void use(std::size_t index, bool on);
    void remove(std::size_t index);

    /// What it gives is kept and used. `downloads` are those that the user has agreed to.
    void train(const Lesson& lesson, std::vector<std::string> downloads,
               const engine::Options& options);
    void cancel();
    /// Empty while nothing is being trained.
    const QString& activity() const { return activity_; }
    double share() const { return share_; }

Q_SIGNALS:
    void keptChanged();
    void progressed();
    void taught(const QString& sentence);
    /// It may name a file.
    void failed(const cebag::Error& error);

private:
    std::filesystem::path folder() const {
        return supplies_.index.folder().parent_path() / "detectors";
    }
    void add(const Kept& kept);
    void say(const QString& activity, double share);
    const Kept* spanInUse() const;

    Supplies supplies_;
    std::vector<Kept> kept_;
    QString activity_;
    double share_ = 0;
    std::stop_source training_;
    QThreadPool pool_; ///< Last, so that its thread ends first.
};

} // namespace cebag::ui
