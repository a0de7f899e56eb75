#pragma once

#include <functional>
#include <memory>

class QAbstractAxis;
class QChart;
class QFont;
class QPainter;
class QPalette;
class QSizeF;

/// The look that all charts share.
namespace cebag::ui {

/// With no background and no margins, and its legend on the right.
std::unique_ptr<QChart> bareChart(const QPalette& palette, const QFont& font);

void styleAxis(QAbstractAxis& axis, const QPalette& palette, const QFont& font);

/// What paints the chart at that size, on any device and from any thread.
std::function<void(QPainter&)> recorded(std::unique_ptr<QChart> chart, const QSizeF& size);

/// The smallest of 1, 2, 5, 10, 20 and so on that is not below `least`.
int roundStep(double least);

} // namespace cebag::ui
