#pragma once

#include "core/domain/error.h"

#include <QCoreApplication>

namespace cebag::ui {

/// What is said instead of an error about a file, while identifiers are hidden.
inline Error withoutNames() {
    return {QCoreApplication::translate("Privacy", "A file could not be used.").toStdString(),
            QCoreApplication::translate("Privacy",
                                        "Turn off View > Hide identifiers to see which, and why.")
                .toStdString()};
}

} // namespace cebag::ui
