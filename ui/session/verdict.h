#pragma once

#include <QCoreApplication>

#include <optional>

namespace cebag::ui {

/// A label in a word.
inline QString verdictOf(std::optional<bool> hallucinated) {
    if (!hallucinated) {
        return QCoreApplication::translate("Verdict", "no label");
    }
    return *hallucinated ? QCoreApplication::translate("Verdict", "wrong")
                         : QCoreApplication::translate("Verdict", "correct");
}

} // namespace cebag::ui
