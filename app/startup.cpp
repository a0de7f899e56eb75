#include "app/startup.h"

#include "core/exchange/imported_labeller.h"
#include "plugins/datasets/readers.h"
#include "plugins/detectors/detectors.h"
#include "plugins/labellers/labellers.h"
#include "plugins/models/families.h"

#include <QCoreApplication>

#include <algorithm>
#include <clocale>
#include <csignal>

namespace cebag {

const char* programVersion() {
    return CEBAG_VERSION;
}

void beforeApplication() {
#ifdef SIGXFSZ
    // Past a limit on file size, writing should fail with a message rather than end the program.
    std::signal(SIGXFSZ, SIG_IGN);
#endif
    // With no locale, as in a batch job, Qt would choose this one too, but with four lines of
    // warning.
    if (qEnvironmentVariableIsEmpty("LANG")) {
        qputenv("LANG", "C.UTF-8");
    }
}

void afterApplication() {
    // The application object adopts the user's locale, under which C libraries read 0.098 as 0.
    std::setlocale(LC_NUMERIC, "C"); // NOLINT(concurrency-mt-unsafe): no other thread runs yet
    QCoreApplication::setOrganizationName("cebag-workbench");
    QCoreApplication::setApplicationName("cebag-workbench");
    QCoreApplication::setApplicationVersion(CEBAG_VERSION);
}

Registry builtInPlugins() {
    Registry plugins{.families = {models::gemma3(), models::llava(), models::smolVlm(),
                                  models::llama(), models::graniteMoe()},
                     .datasets = {datasets::vqaRad(), datasets::slake(), datasets::pathVqa(),
                                  datasets::ownTable()},
                     .learntDetectors = {detectors::tuned()},
                     .labellers = {labellers::automatic(), labellers::match(), labellers::nli(),
                                   labellers::judge(), labellers::judgeOfWords(),
                                   labellers::green(), labellers::imported()},
                     .tokenDetectors = detectors::internalStates()};
    for (const detectors::Detectors& group :
         {detectors::cebagAndItsTerms(), detectors::tokenBaselines(),
          detectors::samplingBaselines(), detectors::riskSignals(), detectors::claimAudit(),
          detectors::temporalSpans()}) {
        plugins.detectors.insert(plugins.detectors.end(), group.begin(), group.end());
    }
    std::ranges::copy(detectors::stacked(), std::back_inserter(plugins.learntDetectors));
    return plugins;
}

} // namespace cebag
