#include "ui/viewer/marks.h"

#include <QPainter>

namespace cebag::ui {

void paintMarks(QPainter& painter, const QRectF& image, const QList<Mark>& marks) {
    const auto placeOf = [&](double x, double y) {
        return image.topLeft() + QPointF(x * image.width(), y * image.height());
    };
    const double line = painter.fontMetrics().height() / 15.0;
    painter.save();
    for (const auto& [region, fill, label, outlined] : marks) {
        const QRectF area(placeOf(region.left, region.top), placeOf(region.right, region.bottom));
        painter.setPen(outlined ? QPen(QColor(0xffd54a), 2 * line, Qt::DashLine)
                                : QPen(QColor(255, 255, 255, 50), line));
        painter.setBrush(fill);
        painter.drawRect(area);
        const QRectF words = painter.boundingRect(area, Qt::AlignCenter, label);
        if (!label.isEmpty() && area.contains(words)) {
            painter.fillRect(words.adjusted(-2 * line, 0, 2 * line, 0), QColor(0, 0, 0, 150));
            painter.setPen(Qt::white);
            painter.drawText(area, Qt::AlignCenter, label);
        }
    }
    painter.restore();
}

QImage marked(QImage picture, const QList<Mark>& marks) {
    QPainter painter(&picture);
    QFont font = painter.font();
    font.setPixelSize(std::max(1, picture.width() / 32));
    painter.setFont(font);
    paintMarks(painter, picture.rect(), marks);
    painter.end();
    return picture;
}

} // namespace cebag::ui
