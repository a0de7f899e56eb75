#pragma once

#include "ui/figures/grounds.h"

#include <QColor>
#include <QList>
#include <QString>

class QFont;
class QPainter;
class QPalette;
class QRectF;

namespace cebag::ui {

/// Values to colours. The scales are fixed, so that cases compare. They vary in lightness and avoid
/// red against green, for colour-blind readers, and have no green that could be read as "safe".
struct ColourScale {
    struct Tick {
        double value;
        QString label;
    };

    QString title;
    double left = 0;
    double right = 1;
    QList<QColor> colours; ///< Evenly spaced from left to right.
    QList<Tick> ticks;

    QColor colourOf(double value) const;
};

/// For log-probabilities: the less likely, the stronger the colour.
ColourScale probabilityScale();
/// For the image's gain, in nats.
ColourScale gainScale(Grounds grounds);
/// For a token detector's marks, from 0 to 1.
ColourScale doubtScale();

/// Black or white, whichever reads better.
QColor textColourOn(const QColor& background);

/// The scales side by side, in the painter's font.
void paintScales(QPainter& painter, const QRectF& area, Grounds grounds, bool withDoubt,
                 const QPalette& palette);
double scalesHeight(const QFont& font);

} // namespace cebag::ui
