#pragma once

#include "core/domain/bytes.h"
#include "core/hub/hub.h"
#include "ui/figures/convert.h"

#include <QCoreApplication>
#include <QUrl>

#include <utility>

namespace cebag::ui {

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

inline double shareOf(const hub::Progress& progress) {
    return progress.total == 0
               ? 0
               : static_cast<double>(progress.done) / static_cast<double>(progress.total);
}

inline QString describe(const hub::Progress& progress) {
    return QCoreApplication::translate("Progress", "Downloading: %1 of %2")
        .arg(qString(formatBytes(progress.done)), qString(formatBytes(progress.total)));
}

inline QString downloadNotice(const std::string& id, const hub::Settings& hub) {
    return QCoreApplication::translate("Progress", "%1 will be downloaded from %2, once, into %3.")
        .arg(qString(id), QUrl(qString(hub.endpoint)).host(), qString(hub.cache.string()));
}

} // namespace cebag::ui
