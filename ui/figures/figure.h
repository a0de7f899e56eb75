#pragma once

#include <QByteArray>
#include <QSizeF>
#include <QString>

#include <functional>

class QPainter;

namespace cebag::ui {

inline constexpr int pixelsPerInch = 96;

/// A drawing that can be painted on any device, from any thread.
struct Figure {
    QString title;
    QSizeF size; ///< In pixels, at pixelsPerInch.
    std::function<void(QPainter&)> paint;
};

enum class FigureFormat { Png, Svg, Pdf };

/// The resolution is that of a PNG; the other two keep text and lines as such. Throws an Error if
/// the PNG would have no pixels, or too many.
QByteArray encode(const Figure& figure, FigureFormat format, int dotsPerInch = 2 * pixelsPerInch);

} // namespace cebag::ui
