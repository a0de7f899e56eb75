#pragma once

#include "core/report/plot.h"
#include "ui/figures/figure.h"

#include <QFont>
#include <QPalette>
#include <QPen>

#include <memory>

class QChart;

namespace cebag::ui {

/// The same for a detector in every plot, and apart for colour-blind readers along with its dashes.
QPen penOf(const std::string& detector, const QPalette& palette);

/// With no title or caption. Its legend lists only the series that belong to no detector, since the
/// window's table is the key to the others.
std::unique_ptr<QChart> plotChart(const Plot& plot, const QPalette& palette, const QFont& font);

/// For a paper: on white, with a whole legend and the caption. Make it on the UI thread.
Figure plotFigure(const Plot& plot, const QSizeF& millimetres);

} // namespace cebag::ui
