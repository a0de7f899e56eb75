#pragma once

#include <QByteArray>
#include <QSize>
#include <QString>

#include <functional>

class QPainter;

namespace cebag::ui {

/// A drawing that can be painted on any device, from any thread.
struct Figure {
    QString title;
    QSize size; ///< In pixels at 96 to the inch.
    std::function<void(QPainter&)> paint;
};

enum class FigureFormat { Png, Svg, Pdf };

/// A PNG has twice the figure's size in pixels. The other two keep text and lines as such.
QByteArray encode(const Figure& figure, FigureFormat format);

} // namespace cebag::ui
