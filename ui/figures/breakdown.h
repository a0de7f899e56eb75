#pragma once

#include "core/domain/evidence.h"
#include "ui/figures/grounds.h"

#include <QPalette>
#include <QString>

namespace cebag::ui {

/// Where a score stands among those of other cases.
struct Standing {
    int lower = 0; ///< How many of the others score lower.
    int others = 0;
};

/// CEBaG taken apart, with a sentence for each term, as rich text; or why there is no score.
QString breakdownOf(const Evidence& evidence, Grounds grounds, const Standing& standing,
                    const QPalette& palette);

} // namespace cebag::ui
