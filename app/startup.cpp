#include "app/startup.h"

#include "plugins/datasets/readers.h"
#include "plugins/models/families.h"

#include <QCoreApplication>

#include <clocale>

namespace cebag {

void beforeApplication() {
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
    return {{models::smolVlm()},
            {datasets::vqaRad(), datasets::slake(), datasets::pathVqa(), datasets::ownTable()}};
}

} // namespace cebag
