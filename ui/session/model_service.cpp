#include "ui/session/model_service.h"

#include "core/experiment/single_case.h"
#include "core/inference/demands.h"
#include "core/inference/occlusion.h"
#include "ui/figures/convert.h"
#include "ui/session/background.h"
#include "ui/session/progress.h"

namespace cebag::ui {

ModelService::ModelService(Registry registry, hub::Settings hub, std::shared_ptr<ImageCache> images)
    : registry_(std::move(registry)), hub_(std::move(hub)), images_(std::move(images)) {}

ModelService::~ModelService() {
    if (loading_) {
        loading_->request_stop();
    }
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
            if (throttle.passes(shareOf(progress))) {
                deliver(this, stop, [this, progress] {
                    Q_EMIT loadProgressed(describe(progress), shareOf(progress));
                });
            }
        };
        const ModelSource source = choice.download
                                       ? fetchModel(choice.folderOrId, settings, registry_,
                                                    onProgress, stop, choice.options)
                                       : locateModel(choice.folderOrId, settings);
        // What can be refused without the weights is refused while the old model is still there.
        registry_.familyOf(source.folder).describe(source.folder);
        requireRoom(demandOf(source, registry_, choice.options), choice.options);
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
    interruptPreparing({});
    model_.reset();
    loading_ = worker_.post([=, this](std::unique_ptr<Model>& model, const std::stop_token& stop) {
        Throttle throttle;
        const auto onProgress = [&](double share) {
            if (throttle.passes(share)) {
                deliver(this, stop,
                        [this, share] { Q_EMIT loadProgressed(tr("Loading the model"), share); });
            }
        };
        // Two models may not fit in memory together.
        model.reset();
        const Result<ModelInfo> outcome = attempt([&] {
            model = std::make_unique<Model>(registry_, source, choice.options, onProgress, stop);
            return model->info();
        });
        deliver(this, stop, [=, this] { finishLoad(choice, outcome); });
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

Images ModelService::decoded(const Sources& sources) const {
    Images images;
    for (const Source& source : sources) {
        images.push_back(images_->get(source));
    }
    return images;
}

template <typename T, typename Work>
std::stop_source ModelService::post(const Question& question, Work work,
                                    std::function<void(const Result<T>&)> onDone) {
    interruptPreparing(question.images);
    std::stop_source request =
        worker_.post([this, work, onDone = std::move(onDone)](std::unique_ptr<Model>& model,
                                                              const std::stop_token& stop) {
            const Result<T> outcome = attempt([&] {
                if (!model) {
                    throw Error("No model is loaded.", "Choose one in the Model menu.");
                }
                return work(*model, stop);
            });
            deliver(this, stop, [=] { onDone(outcome); });
        });
    if (working_.request_stop()) {
        Q_EMIT gaveWay();
    }
    return request;
}

std::stop_source ModelService::measure(const Protocol& protocol,
                                       std::function<void(const Result<Pace>&)> onDone) {
    const auto work = [this, protocol](Model& model, const std::stop_token& stop) {
        const auto nli = isOnThisMachine(usualNliModel, hub_)
                             ? std::optional(locateModel(usualNliModel, hub_))
                             : std::nullopt;
        return measurePace(model, protocol, registry_, nli, stop);
    };
    return post({}, work, std::move(onDone));
}

std::stop_source ModelService::measure(const engine::Options& options,
                                       std::function<void(const engine::Speed&)> onDone) {
    return worker_.post([=, this, onDone = std::move(onDone)](std::unique_ptr<Model>&,
                                                              const std::stop_token& stop) {
        if (const auto speed = attempt([&] { return measureSpeed(options); }); speed.ok()) {
            deliver(this, stop, [=] { onDone(speed.value()); });
        }
    });
}

std::stop_source
ModelService::workUntilAsked(std::function<void(Model*, const std::stop_token&)> work) {
    return working_ = worker_.post(
               [work = std::move(work)](std::unique_ptr<Model>& model,
                                        const std::stop_token& stop) { work(model.get(), stop); });
}

std::stop_source ModelService::ask(const Question& question, OnEvidence onDone,
                                   OnAnswerToken onToken) {
    const auto work = [this, question, onToken = std::move(onToken)](Model& model,
                                                                     const std::stop_token& stop) {
        const auto stream = [&](const AnswerToken& token) {
            if (onToken) {
                deliver(this, stop, [=] { onToken(token); });
            }
        };
        return model.ask(
            {decoded(question.images), question.text, question.answer, question.passage},
            question.protocol, stream, stop);
    };
    return post(question, work, std::move(onDone));
}

std::stop_source
ModelService::askWithoutImage(const Question& question,
                              std::function<void(const Result<std::string>&)> onDone) {
    const auto work = [question](Model& model, const std::stop_token& stop) {
        return model.answerWithoutImage(question.text, question.protocol, stop);
    };
    return post(question, work, std::move(onDone));
}

std::stop_source ModelService::scoreHidden(const Question& question, const Evidence& answer,
                                           std::size_t image, const std::optional<Region>& hidden,
                                           OnEvidence onDone) {
    const auto work = [=, this](Model& model, const std::stop_token& stop) {
        const Occlusion::Asked asked{question.text, answer};
        return Occlusion(model, decoded(question.images), image, question.protocol)
            .score({&asked, 1}, hidden, stop)
            .front();
    };
    return post(question, work, std::move(onDone));
}

std::stop_source ModelService::observe(const Question& question, const Evidence& answer,
                                       HelperSources helpers,
                                       std::function<void(const Result<Observation>&)> onDone) {
    const auto work = [=, this, helpers = std::move(helpers)](Model& model,
                                                              const std::stop_token& stop) {
        return withSignals(model, {decoded(question.images), question.text, {}, question.passage},
                           answer, question.protocol,
                           *loadHelpers(registry_, helpers, model.info().options, stop), stop);
    };
    return post(question, work, std::move(onDone));
}

std::stop_source ModelService::consult(const Question& question, const Evidence& answer,
                                       const Advisers& advisers, const Workshop& workshop,
                                       std::function<void(const Result<Counsel>&)> onDone) {
    const auto work = [=, this](Model& model, const std::stop_token& stop) {
        for (const auto* kind : {&advisers.detectors, &advisers.guides}) {
            for (const TrainedPointer& trained : *kind) {
                checkTrained(*trained, model.info().source, question.protocol, workshop);
            }
        }
        return counselOn({decoded(question.images), question.text, {}, question.passage}, answer,
                         advisers, model, question.protocol, registry_, stop);
    };
    return post(question, work, std::move(onDone));
}

void ModelService::interruptPreparing(const Sources& wanted) {
    if (!sameImages(inPreparation_, wanted)) {
        preparing_.request_stop();
        inPreparation_.clear();
    }
}

void ModelService::prepare(const Sources& images, const Protocol& protocol) {
    interruptPreparing(images);
    if (!model_ || images.empty() || !inPreparation_.empty()) {
        return;
    }
    inPreparation_ = images;
    preparing_ =
        worker_.post([=, this](std::unique_ptr<Model>& model, const std::stop_token& stop) {
            // A failure is reported if and when the user asks about these images.
            attempt([&] {
                model->prepare(decoded(images), protocol, stop);
                return true;
            });
            deliver(this, stop, [this] { inPreparation_.clear(); });
        });
}

} // namespace cebag::ui
