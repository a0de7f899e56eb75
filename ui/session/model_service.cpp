#include "ui/session/model_service.h"

#include "core/domain/bytes.h"
#include "ui/figures/convert.h"
#include "ui/session/background.h"

namespace cebag::ui {

namespace {

/// Lets progress through once for each step of a few hundred, so as not to flood the event queue.
class Throttle {
public:
    bool passes(double share) {
        const auto step = static_cast<int>(share * 300);
        return std::exchange(step_, step) != step;
    }

private:
    int step_ = -1;
};

} // namespace

ModelService::ModelService(Registry registry, hub::Settings hub, std::shared_ptr<ImageCache> images)
    : registry_(std::move(registry)), hub_(std::move(hub)), images_(std::move(images)) {}

ModelService::~ModelService() {
    if (loading_) {
        loading_->request_stop();
    }
}

void ModelService::deliver(const std::stop_token& stop, std::function<void()> action) {
    QMetaObject::invokeMethod(
        this,
        [stop, action = std::move(action)] {
            if (!stop.stop_requested()) {
                action();
            }
        },
        Qt::QueuedConnection);
}

void ModelService::load(const ModelChoice& choice) {
    cancelLoad();
    const std::stop_source loading = loading_.emplace();
    const std::stop_token stop = loading.get_token();
    Q_EMIT changed();
    Q_EMIT loadProgressed(choice.download ? tr("Contacting the hub") : tr("Loading the model"), 0);

    const auto find = [this, choice, stop] {
        hub::Settings settings = hub_;
        if (!choice.token.empty()) {
            settings.token = choice.token;
        }
        Throttle throttle;
        const auto onProgress = [&](const hub::Progress& progress) {
            const double share = static_cast<double>(progress.done) /
                                 std::max(1.0, static_cast<double>(progress.total));
            if (throttle.passes(share)) {
                deliver(stop, [this, progress, share] {
                    Q_EMIT loadProgressed(tr("Downloading: %1 of %2")
                                              .arg(qString(formatBytes(progress.done)),
                                                   qString(formatBytes(progress.total))),
                                          share);
                });
            }
        };
        const ModelSource source =
            choice.download ? fetchModel(choice.folderOrId, settings, registry_, onProgress, stop)
                            : locateModel(choice.folderOrId, settings);
        // What can be refused without the weights is refused while the old model is still there.
        registry_.familyOf(source.folder).describe(source.folder);
        return source;
    };
    inBackground(
        this, find,
        [this, choice, stop](const Result<ModelSource>& source) {
            if (stop.stop_requested()) {
                return;
            }
            if (source.ok()) {
                open(choice, source.value());
            } else {
                finishLoad(choice, source.error());
            }
        },
        &downloads_);
}

void ModelService::open(const ModelChoice& choice, const ModelSource& source) {
    cancelRequest();
    interruptPreparing(nullptr);
    model_.reset();
    loading_ = worker_.post([=, this](std::unique_ptr<Model>& model, const std::stop_token& stop) {
        Throttle throttle;
        const auto onProgress = [&](double share) {
            if (throttle.passes(share)) {
                deliver(stop,
                        [this, share] { Q_EMIT loadProgressed(tr("Loading the model"), share); });
            }
        };
        // Two models may not fit in memory together.
        model.reset();
        const Result<ModelInfo> outcome = attempt([&] {
            model = std::make_unique<Model>(registry_, source, choice.options, onProgress, stop);
            return model->info();
        });
        deliver(stop, [=, this] { finishLoad(choice, outcome); });
    });
    Q_EMIT changed();
}

void ModelService::finishLoad(const ModelChoice& choice, const Result<ModelInfo>& outcome) {
    loading_.reset();
    if (outcome.ok()) {
        model_ = outcome.value();
        Q_EMIT loaded(choice);
    } else {
        Q_EMIT loadFailed(outcome.error());
    }
    Q_EMIT changed();
}

void ModelService::cancelLoad() {
    if (loading_) {
        loading_->request_stop();
        loading_.reset();
        Q_EMIT changed();
    }
}

template <typename T, typename Work>
void ModelService::request(const Question& question, Work work,
                           std::function<void(const Result<T>&)> onDone) {
    cancelRequest();
    interruptPreparing(question.image);
    request_ = worker_.post([this, work, onDone = std::move(onDone)](std::unique_ptr<Model>& model,
                                                                     const std::stop_token& stop) {
        const Result<T> outcome = attempt([&] {
            if (!model) {
                throw Error("No model is loaded.", "Choose one in the Model menu.");
            }
            return work(*model, stop);
        });
        deliver(stop, [=] { onDone(outcome); });
    });
}

void ModelService::ask(const Question& question, OnAnswerToken onToken,
                       std::function<void(const Result<Evidence>&)> onDone) {
    request(
        question,
        [this, question, onToken = std::move(onToken)](Model& model, const std::stop_token& stop) {
            const auto stream = [&](const AnswerToken& token) {
                deliver(stop, [=] { onToken(token); });
            };
            return model.ask({{images_->get(question.image)}, question.text, question.answer},
                             question.protocol, stream, stop);
        },
        std::move(onDone));
}

void ModelService::askWithoutImage(const Question& question,
                                   std::function<void(const Result<std::string>&)> onDone) {
    request(
        question,
        [question](Model& model, const std::stop_token& stop) {
            return model.answerWithoutImage(question.text, question.protocol, stop);
        },
        std::move(onDone));
}

void ModelService::cancelRequest() {
    request_.request_stop();
}

void ModelService::interruptPreparing(const std::shared_ptr<const ImageSource>& wanted) {
    if (imageInPreparation_ != wanted) {
        preparing_.request_stop();
        imageInPreparation_.reset();
    }
}

void ModelService::prepare(const std::shared_ptr<const ImageSource>& image,
                           const Protocol& protocol) {
    interruptPreparing(image);
    if (!model_ || imageInPreparation_) {
        return;
    }
    imageInPreparation_ = image;
    preparing_ =
        worker_.post([=, this](std::unique_ptr<Model>& model, const std::stop_token& stop) {
            // A failure is reported if and when the user asks about this image.
            attempt([&] {
                model->prepare({images_->get(image)}, protocol, stop);
                return true;
            });
            deliver(stop, [this] { imageInPreparation_.reset(); });
        });
}

} // namespace cebag::ui
