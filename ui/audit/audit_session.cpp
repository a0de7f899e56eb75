#include "ui/audit/audit_session.h"

#include "core/experiment/serving.h"
#include "ui/session/background.h"
#include "ui/session/workshop.h"

namespace cebag::ui {

namespace {

/// In the private index and not among the settings, since a folder may be named after a patient.
constexpr const char* libraryInUse = "the window's library";

} // namespace

AuditSession::AuditSession(Registry registry, hub::Settings hub, ImageIndex index)
    : registry_(std::move(registry)), hub_(std::move(hub)), index_(std::move(index)) {
    pool_.setMaxThreadCount(1);
    pool_.setExpiryTimeout(-1);
    if (const std::string place = index_.placeNamed(libraryInUse); place != libraryInUse) {
        libraryPath_ = place;
    }
}

AuditSession::~AuditSession() {
    working_.request_stop();
}

Methods AuditSession::methods() const {
    return {.detectors = {auditDetector},
            .labeller = noLabeller,
            .nli = nli_,
            .embedder = embedder_,
            .library = libraryPath_.empty() ? noLibrary : libraryPath_};
}

Methods AuditSession::methodsFor(const Run& run) const {
    Methods chosen = methods();
    if (marksWords_ && offerOf(run).passages &&
        !run.header.settings.contains(setting::spanDetector)) {
        chosen.detectors.emplace_back(spanDetector);
        chosen.span = spanFile_;
    }
    return chosen;
}

void AuditSession::setMarksWords(bool on) {
    if (std::exchange(marksWords_, on) != on) {
        Q_EMIT modelsChanged();
    }
}

void AuditSession::setSpanDetector(const std::string& file,
                                   const std::vector<std::string>& models) {
    spanFile_ = file;
    spanModels_ = models;
}

std::vector<std::string> AuditSession::spanModels() const {
    return marksWords_ ? spanModels_ : std::vector<std::string>();
}

void AuditSession::setModels(const std::string& nli, const std::string& embedder) {
    if (nli != nli_ || embedder != embedder_) {
        nli_ = nli;
        embedder_ = embedder;
        dropInBackground(std::exchange(auditor_, std::make_shared<std::optional<Auditor>>()));
        Q_EMIT modelsChanged();
    }
}

std::vector<std::string> AuditSession::downloads() const {
    std::vector<std::string> models = spanModels();
    models.insert(models.begin(), {nli_, embedder_});
    return toBeFetched(models, hub_);
}

void AuditSession::say(const QString& activity) {
    activity_ = activity;
    Q_EMIT changed();
}

void AuditSession::stop() {
    working_.request_stop();
    say({});
}

Workshop AuditSession::workshopFor(const std::stop_token& stop) {
    const auto show = [this, stop](const QString& activity, double /*share*/) {
        deliver(this, stop, [=, this] { say(activity); });
    };
    return workshopOf({registry_, hub_, index_, downloads(), {}}, show, stop);
}

template <typename Work, typename Done>
void AuditSession::request(const QString& doing, const Work& work, const Done& done) {
    std::exchange(working_, {}).request_stop();
    const std::stop_token stop = working_.get_token();
    const auto whole = [=, this, auditor = auditor_, workshop = workshopFor(stop),
                        chosen = methods(), path = libraryPath_,
                        span = marksWords_ ? std::optional(spanFile_) : std::nullopt] {
        throwIfStopped(stop);
        if (!*auditor) {
            auditor->emplace(workshop.registry,
                             auditHelpersOf(chosen.nli, chosen.embedder, workshop),
                             workshop.options);
        }
        (*auditor)->useSpanDetector(span, workshop);
        (*auditor)->openLibrary(path, workshop);
        deliver(this, stop, [=, this, library = (*auditor)->library()] {
            dropInBackground(std::exchange(library_, library));
            say(doing);
        });
        return work(**auditor, stop);
    };
    inBackground(
        this, whole,
        [this, stop, done](const auto& result) {
            if (!stop.stop_requested()) {
                say({});
                result.ok() ? done(result.value()) : Q_EMIT failed(result.error());
            }
        },
        &pool_);
    say(doing);
}

void AuditSession::useLibrary(const std::string& path) {
    libraryPath_ = path;
    dropInBackground(std::exchange(library_, nullptr));
    stop();
    if (const auto kept = attempt([&] { return index_.rememberPlace(libraryInUse, path), true; });
        !kept.ok()) {
        Q_EMIT failed(kept.error());
    }
}

void AuditSession::refresh() {
    request(
        tr("Opening the library"), [](Auditor&, const std::stop_token&) { return true; },
        [](bool) {});
}

void AuditSession::audit(const AuditQuery& query, const std::function<void(const Outcome&)>& done) {
    const auto work = [query](Auditor& auditor, const std::stop_token& stop) {
        Outcome outcome;
        outcome.audited = auditor.audit(query, outcome.passages, stop);
        return outcome;
    };
    request(tr("Auditing"), work, done);
}

void AuditSession::ground(const AuditQuery& query, const std::function<void(const Query&)>& done) {
    const auto work = [query](Auditor& auditor, const std::stop_token& stop) {
        return auditor.grounded(query, stop);
    };
    request(tr("Retrieving the evidence"), work, done);
}

} // namespace cebag::ui
