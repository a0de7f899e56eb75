#pragma once

#include "core/domain/case.h"
#include "core/domain/evidence.h"

#include <QString>

#include <memory>
#include <optional>
#include <string>

namespace cebag::ui {

/// What the model has said about a case. It holds for one model and protocol.
struct Findings {
    std::string model; ///< Its label.
    std::string settings;
    std::optional<Evidence> own;
    std::optional<double> score; ///< Of its own answer.
    std::optional<Evidence> edited;
    std::optional<std::string> withoutImage;
    std::optional<Error> failure; ///< Of its last try at an answer.

    /// The user's edit while there is one, else the model's own answer, else null.
    const Evidence* shown() const {
        if (edited) {
            return &*edited;
        }
        return own ? &*own : nullptr;
    }
};

/// A row of the case list.
struct CaseEntry {
    QString collection; ///< A dataset's split, the samples, or the user's own images.
    Case source;
    Findings findings;
};

using EntryPointer = std::shared_ptr<CaseEntry>;

} // namespace cebag::ui
