#pragma once

#include "core/experiment/auditor.h"
#include "core/experiment/experiment.h"
#include "core/hub/hub.h"

#include <QObject>
#include <QThreadPool>

namespace cebag::ui {

/// The audit's models and the user's library, on a thread of their own, so that indexing never
/// keeps Inspect waiting. There is one request at a time, and each first brings the index up to
/// date.
class AuditSession : public QObject {
    Q_OBJECT

public:
    struct Outcome {
        AuditedAnswer audited;
        Passages passages;
    };

    AuditSession(Registry registry, hub::Settings hub, ImageIndex index);
    ~AuditSession() override;

    const ImageIndex& index() const { return index_; }
    const hub::Settings& hub() const { return hub_; }

    /// The audit as a run's detector, with these models and this library.
    Methods methods() const;
    /// With the span detector too, if words are marked and the run has texts of evidence.
    Methods methodsFor(const Run& run) const;
    bool marksWords() const { return marksWords_; }
    void setMarksWords(bool on);
    /// An empty file is the built-in one.
    void setSpanDetector(const std::string& file, const std::vector<std::string>& models);
    /// None unless words are marked.
    std::vector<std::string> spanModels() const;
    void setModels(const std::string& nli, const std::string& embedder);
    /// Those that must be fetched first. Requests fetch them, so ask the user before.
    std::vector<std::string> downloads() const;

    /// Empty for none.
    const std::string& libraryPath() const { return libraryPath_; }
    /// Null until it has been opened.
    const std::shared_ptr<const Library>& library() const { return library_; }
    void useLibrary(const std::string& path);

    void refresh();
    void audit(const AuditQuery& query, const std::function<void(const Outcome&)>& done);
    void ground(const AuditQuery& query, const std::function<void(const Query&)>& done);
    /// What has been indexed is kept.
    void stop();
    /// Empty while it is idle.
    const QString& activity() const { return activity_; }

Q_SIGNALS:
    /// The library or the activity.
    void changed();
    void modelsChanged();
    /// It may name a file.
    void failed(const cebag::Error& error);

private:
    template <typename Work, typename Done>
    void request(const QString& doing, const Work& work, const Done& done);
    Workshop workshopFor(const std::stop_token& stop);
    void say(const QString& activity);

    const Registry registry_;
    const hub::Settings hub_;
    const ImageIndex index_;
    std::string nli_ = usualNliModel;
    std::string embedder_ = usualEmbedder;
    bool marksWords_ = false;
    std::string spanFile_;
    std::vector<std::string> spanModels_;
    std::string libraryPath_;
    std::shared_ptr<const Library> library_;
    QString activity_;
    std::stop_source working_;
    /// The pool's thread fills it, and other models get another.
    std::shared_ptr<std::optional<Auditor>> auditor_ = std::make_shared<std::optional<Auditor>>();
    QThreadPool pool_; ///< Last, so that its thread ends first.
};

} // namespace cebag::ui
