#pragma once

#include "core/imaging/image.h"

#include <QImage>
#include <QString>

#include <optional>

class QPainter;

namespace cebag::ui {

/// How the user has chosen to see an image.
struct Display {
    std::optional<WindowSetting> window; ///< Empty for the image's own.
    bool inverted = false;

    bool operator==(const Display&) const = default;
};

QImage displayed(const Image& image, const Display& display);

/// Writes on a dark patch, so that the text reads over any pixels.
void paintOverImage(QPainter& painter, const QRectF& area, Qt::Alignment where,
                    const QString& text);

/// Writes the patient's directions at the middle of each edge of the area, in the painter's font.
void paintEdges(QPainter& painter, const QRectF& area, const Image& image);

/// Its size with square pixels.
QSizeF trueSize(const Image& image);

/// "W 80  L 40".
QString describe(const WindowSetting& window);

struct Preset {
    QString name;
    WindowSetting window;
};

/// For CT, in the order of their keys.
QList<Preset> presets();

} // namespace cebag::ui
