#pragma once

#include "core/report/plot.h"

#include <QPalette>
#include <QPen>
#include <QScatterSeries>

#include <vector>

namespace cebag::ui {

/// How a series looks, in a chart and in a figure's legend.
struct SeriesStyle {
    QPen pen;
    QBrush fill; ///< Of a marker or of bars.
    QScatterSeries::MarkerShape shape = QScatterSeries::MarkerShapeCircle;
    double markerSize = 0;
};

/// For each of the plot's series. Lines and markers are in proportion to the font.
std::vector<SeriesStyle> stylesOf(const Plot& plot, const QPalette& palette, const QFont& font);

/// The outline of a marker, around the origin.
QPainterPath markerOf(const SeriesStyle& style);

} // namespace cebag::ui
