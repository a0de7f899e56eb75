#pragma once

#include "core/imaging/image_cache.h"
#include "core/inference/worker.h"
#include "ui/session/model_choice.h"

#include <QObject>
#include <QThreadPool>

#include <functional>
#include <memory>
#include <optional>

namespace cebag::ui {

/// The window's model: fetches and loads it, and puts questions to it, all off the UI thread.
/// Callbacks and signals come on the UI thread, and never after their request was cancelled or
/// replaced, which is what keeps an answer from arriving beside the next image.
class ModelService : public QObject {
    Q_OBJECT

public:
    struct Question {
        std::shared_ptr<const ImageSource> image;
        std::string text;
        std::optional<std::string> answer;
        Protocol protocol;
    };

    ModelService(Registry registry, hub::Settings hub, std::shared_ptr<ImageCache> images);
    ~ModelService() override;

    /// Set while a model is ready.
    const std::optional<ModelInfo>& model() const { return model_; }
    bool isLoading() const { return loading_.has_value(); }

    /// The model in use goes on answering until the new one is on this machine.
    void load(const ModelChoice& choice);
    void cancelLoad();

    /// Each of these replaces the request before it.
    void ask(const Question& question, OnAnswerToken onToken,
             std::function<void(const Result<Evidence>&)> onDone);
    void askWithoutImage(const Question& question,
                         std::function<void(const Result<std::string>&)> onDone);
    void cancelRequest();

    /// Readies an image once the worker is free. A request about another image interrupts it.
    void prepare(const std::shared_ptr<const ImageSource>& image, const Protocol& protocol);

Q_SIGNALS:
    /// model() or isLoading() has changed.
    void changed();
    void loadProgressed(const QString& doing, double share);
    void loaded(const cebag::ui::ModelChoice& choice);
    void loadFailed(const cebag::Error& error);

private:
    void open(const ModelChoice& choice, const ModelSource& source);
    void finishLoad(const ModelChoice& choice, const Result<ModelInfo>& outcome);
    /// From any thread: calls `action` on the UI thread, unless `stop` is requested by then.
    void deliver(const std::stop_token& stop, std::function<void()> action);
    template <typename T, typename Work>
    void request(const Question& question, Work work, std::function<void(const Result<T>&)> onDone);
    void interruptPreparing(const std::shared_ptr<const ImageSource>& wanted);

    const Registry registry_;
    const hub::Settings hub_;
    const std::shared_ptr<ImageCache> images_;
    std::optional<ModelInfo> model_;
    std::optional<std::stop_source> loading_;
    std::stop_source request_;
    std::stop_source preparing_;
    std::shared_ptr<const ImageSource> imageInPreparation_;
    // Last, so that their threads end before anything that those use.
    QThreadPool downloads_;
    Worker worker_;
};

} // namespace cebag::ui
