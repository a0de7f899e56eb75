#include "ui/figures/chart_style.h"

#include "core/report/plot.h"

#include <QAbstractAxis>
#include <QChart>
#include <QGraphicsLayout>
#include <QGraphicsScene>
#include <QPainter>
#include <QPicture>

namespace cebag::ui {

std::unique_ptr<QChart> bareChart(const QPalette& palette, const QFont& font) {
    auto chart = std::make_unique<QChart>();
    chart->setBackgroundVisible(false);
    chart->setMargins({0, 0, 0, 0});
    chart->layout()->setContentsMargins(0, 0, 0, 0);
    QLegend* legend = chart->legend();
    legend->setAlignment(Qt::AlignRight);
    legend->setMarkerShape(QLegend::MarkerShapeFromSeries);
    legend->setFont(font);
    legend->setLabelColor(palette.color(QPalette::WindowText));
    legend->layout()->setContentsMargins(0, 0, 0, 0);
    return chart;
}

void styleAxis(QAbstractAxis& axis, const QPalette& palette, const QFont& font) {
    axis.setLabelsFont(font);
    axis.setTitleFont(font);
    axis.setLabelsBrush(palette.placeholderText());
    axis.setTitleBrush(palette.placeholderText());
    axis.setLinePenColor(palette.color(QPalette::Mid));
    axis.setGridLineColor(palette.color(QPalette::Mid));
    axis.setTruncateLabels(false);
}

std::function<void(QPainter&)> recorded(std::unique_ptr<QChart> chart, const QSizeF& size) {
    const QRectF area({}, size);
    QGraphicsScene scene;
    chart->setGeometry(area);
    QChart* placed = chart.release();
    scene.addItem(placed);
    placed->layout()->activate();
    QPicture picture;
    QPainter recorder(&picture);
    recorder.setRenderHint(QPainter::Antialiasing);
    scene.render(&recorder, area, area);
    recorder.end();
    return [picture](QPainter& painter) {
        // A picture scales itself by the ratio of the two resolutions.
        const double undo =
            static_cast<double>(picture.logicalDpiX()) / painter.device()->logicalDpiX();
        painter.save();
        painter.scale(undo, undo);
        painter.drawPicture(0, 0, picture);
        painter.restore();
    };
}

int roundStep(double least) {
    return qRound(roundInterval(std::max(least, 1.0)));
}

} // namespace cebag::ui
