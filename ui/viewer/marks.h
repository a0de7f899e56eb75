#pragma once

#include "core/imaging/region.h"

#include <QColor>
#include <QImage>
#include <QList>
#include <QString>

class QPainter;
class QRectF;

namespace cebag::ui {

/// A region that is drawn over an image.
struct Mark {
    Region region;
    QColor fill;
    QString label; ///< So that nothing is told by colour alone.
    bool outlined = false;
};

/// `image` is where the whole image lies.
void paintMarks(QPainter& painter, const QRectF& image, const QList<Mark>& marks);

/// For print, on a picture that is one whole image.
QImage marked(QImage picture, const QList<Mark>& marks);

} // namespace cebag::ui
