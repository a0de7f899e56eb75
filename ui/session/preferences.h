#pragma once

#include "core/inference/helpers.h"
#include "core/inference/protocol.h"
#include "ui/figures/theme.h"
#include "ui/session/model_choice.h"

#include <QStringList>

namespace cebag::ui {

/// What the window remembers between starts. It holds no token, and no name of an image.
struct Preferences {
    ModelChoice model; ///< Its name is empty until one has loaded.
    Protocol protocol = protocols().front();
    Theme theme = Theme::System;
    bool answerOnOpening = true;
    bool hideIdentifiers = false;
    QString riskModel; ///< The file of the one in use; empty for none.
    std::string auditNli = usualNliModel;
    std::string auditEmbedder = usualEmbedder;
    bool marksWords = false;
    QStringList detectors; ///< The trained ones in use.

    /// A missing file, or a missing or malformed key, gives the default.
    static Preferences read(const QString& file);
    void write(const QString& file) const;

    /// The INI file in the user's configuration folder.
    static QString standardFile();
};

} // namespace cebag::ui
