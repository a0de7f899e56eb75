#pragma once

#include "core/engine/speed.h"
#include "core/experiment/consulting.h"
#include "core/experiment/pace.h"
#include "core/imaging/image_cache.h"
#include "core/imaging/region.h"
#include "core/inference/worker.h"
#include "ui/session/model_choice.h"

#include <QObject>
#include <QThreadPool>

#include <functional>
#include <memory>
#include <optional>

namespace cebag::ui {

/// The window's model: fetches and loads it, and puts questions to it, all off the UI thread.
/// Callbacks and signals come on the UI thread, and never after their request was stopped.
class ModelService : public QObject {
    Q_OBJECT

public:
    struct Question {
        Sources images;
        std::string text;
        std::optional<std::string> answer;
        Protocol protocol;
        std::string passage;
    };

    using OnEvidence = std::function<void(const Result<Evidence>&)>;

    ModelService(Registry registry, hub::Settings hub, std::shared_ptr<ImageCache> images);
    ~ModelService() override;

    /// Set while a model is ready.
    const std::optional<ModelInfo>& model() const { return model_; }
    bool isLoading() const { return loading_.has_value(); }

    /// The model in use goes on answering until the new one is on this machine.
    void load(const ModelChoice& choice);
    void cancelLoad();

    /// Requests take turns, and each is stopped through what it returns.
    std::stop_source ask(const Question& question, OnEvidence onDone, OnAnswerToken onToken = {});
    std::stop_source askWithoutImage(const Question& question,
                                     std::function<void(const Result<std::string>&)> onDone);
    /// The answer's very tokens, with a region of one of the images hidden, or with none.
    std::stop_source scoreHidden(const Question& question, const Evidence& answer,
                                 std::size_t image, const std::optional<Region>& hidden,
                                 OnEvidence onDone);
    /// The answer with the further work that the four signals take.
    std::stop_source observe(const Question& question, const Evidence& answer,
                             HelperSources helpers,
                             std::function<void(const Result<Observation>&)> onDone);

    /// It fails if one of them does not belong to the model and the protocol.
    std::stop_source consult(const Question& question, const Evidence& answer,
                             const Advisers& advisers, const Workshop& workshop,
                             std::function<void(const Result<Counsel>&)> onDone);

    /// Readies images once the worker is free. A request about others interrupts it.
    void prepare(const Sources& images, const Protocol& protocol);

    std::stop_source measure(const Protocol& protocol,
                             std::function<void(const Result<Pace>&)> onDone);

    /// Needs no model.
    std::stop_source measure(const engine::Options& options,
                             std::function<void(const engine::Speed&)> onDone);

    /// Long work, on the model's thread, which any request stops so as to go first. It gets null if
    /// there is no model, and must not throw. There is one such job at a time.
    std::stop_source workUntilAsked(std::function<void(Model*, const std::stop_token&)> work);

Q_SIGNALS:
    /// The job of workUntilAsked() has been stopped for a request.
    void gaveWay();
    /// model() or isLoading() has changed.
    void changed();
    void loadProgressed(const QString& doing, double share);
    void loaded(const cebag::ui::ModelChoice& choice);
    void loadFailed(const cebag::Error& error);

private:
    void open(const ModelChoice& choice, const ModelSource& source);
    void finishLoad(const ModelChoice& choice, const Result<ModelInfo>& outcome);
    Images decoded(const Sources& sources) const;
    template <typename T, typename Work>
    std::stop_source post(const Question& question, Work work,
                          std::function<void(const Result<T>&)> onDone);
    void interruptPreparing(const Sources& wanted);

    const Registry registry_;
    const hub::Settings hub_;
    const std::shared_ptr<ImageCache> images_;
    std::optional<ModelInfo> model_;
    std::optional<std::stop_source> loading_;
    std::stop_source preparing_;
    std::stop_source working_{std::nostopstate};
    Sources inPreparation_;
    // Last, so that their threads end before anything that those use.
    QThreadPool downloads_;
    Worker worker_;
};

} // namespace cebag::ui
