#pragma once

#include "core/domain/evidence.h"
#include "ui/figures/grounds.h"

#include <QFont>
#include <QPalette>

#include <memory>

class QChart;

namespace cebag::ui {

/// Each token's log-probability in both passes, over the band of the mean plus and minus sigma.
/// The axis names the tokens if they fit in `width`, and numbers them otherwise.
std::unique_ptr<QChart> tokenChart(const Evidence& whole, Grounds grounds, const QPalette& palette,
                                   const QFont& font, double width);

} // namespace cebag::ui
