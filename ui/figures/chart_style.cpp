#include "ui/figures/chart_style.h"

#include <QAbstractAxis>
#include <QChart>
#include <QGraphicsLayout>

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

int roundStep(double least) {
    for (int decade = 1;; decade *= 10) {
        for (const int step : {decade, 2 * decade, 5 * decade}) {
            if (step >= least) {
                return step;
            }
        }
    }
}

} // namespace cebag::ui
