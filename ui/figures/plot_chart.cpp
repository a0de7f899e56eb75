#include "ui/figures/plot_chart.h"

#include "ui/figures/chart_style.h"
#include "ui/figures/convert.h"
#include "ui/figures/series_style.h"

#include <QAreaSeries>
#include <QCategoryAxis>
#include <QChart>
#include <QFontInfo>
#include <QLegendMarker>
#include <QLineSeries>
#include <QLogValueAxis>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace cebag::ui {

namespace {

QAbstractAxis* logAxisOf(const PlotAxis& range) {
    auto* axis = new QLogValueAxis;
    axis->setLabelFormat("%g");
    axis->setMinorTickCount(8);
    axis->setRange(range.low, range.high);
    return axis;
}

/// With labels of our own, since Qt's have rounding errors and hyphens for minus signs.
QAbstractAxis* linearAxisOf(const PlotAxis& range, bool markers) {
    auto* axis = new QCategoryAxis;
    axis->setLabelsPosition(QCategoryAxis::AxisLabelsPositionOnValue);
    // So that a line or a marker at the edge is not cut in half.
    const double margin = (markers ? 0.04 : 0.012) * (range.high - range.low);
    axis->setStartValue(range.low - margin);
    axis->setRange(range.low - margin, range.high + margin);
    const double step = roundInterval((range.high - range.low) / 7);
    const int decimals = std::max(0, static_cast<int>(std::ceil(-std::log10(step) - 1e-9)));
    const double first = std::ceil((range.low - margin) / step);
    for (int tick = 0; (first + tick) * step <= range.high + margin; ++tick) {
        const double value = (first + tick) * step;
        axis->append(decimals > 6 || step > 1e6 ? QString::number(value, 'g', 12)
                                                : formatNumber(value, decimals),
                     value);
    }
    return axis;
}

QAbstractAxis* axisOf(const PlotAxis& range, bool markers, const QPalette& palette,
                      const QFont& font) {
    QAbstractAxis* axis = range.logarithmic ? logAxisOf(range) : linearAxisOf(range, markers);
    styleAxis(*axis, palette, font);
    axis->setTitleText(qString(range.title).toHtmlEscaped());
    axis->setLabelsBrush(palette.windowText());
    axis->setTitleBrush(palette.windowText());
    axis->setGridLinePen(QPen(palette.color(QPalette::Mid), 0.5));
    axis->setMinorGridLinePen(QPen(palette.color(QPalette::Mid), 0.25));
    return axis;
}

QList<QPointF> pointsOf(const PlotSeries& series) {
    QList<QPointF> points;
    const std::vector<PlotPoint>& given = series.points;
    const bool bars = series.kind == PlotSeries::Kind::Histogram && given.size() > 1;
    const double half = bars ? (given[1].x - given[0].x) / 2 : 0;
    for (const PlotPoint& point : given) {
        points.append({point.x - half, point.y});
        if (bars) {
            points.append({point.x + half, point.y});
        }
    }
    return points;
}

QAbstractSeries* seriesOf(const PlotSeries& series, const SeriesStyle& style) {
    if (series.kind == PlotSeries::Kind::Points) {
        auto* markers = new QScatterSeries;
        markers->setMarkerShape(style.shape);
        markers->setMarkerSize(style.markerSize);
        markers->setPen(style.pen);
        markers->setBrush(style.fill);
        markers->replace(pointsOf(series));
        return markers;
    }
    auto* line = new QLineSeries;
    line->setPen(style.pen);
    line->replace(pointsOf(series));
    if (series.kind != PlotSeries::Kind::Histogram || series.points.empty()) {
        return line;
    }
    auto* ground = new QLineSeries;
    ground->append({{line->points().front().x(), 0}, {line->points().back().x(), 0}});
    auto* area = new QAreaSeries(line, ground);
    line->setParent(area);
    ground->setParent(area);
    area->setPen(style.pen);
    area->setBrush(style.fill);
    return area;
}

/// Guides lie below all else. CEBaG's line lies above the others, and its larger marker below them.
std::vector<std::size_t> paintingOrder(const Plot& plot) {
    std::vector<std::size_t> order(plot.series.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t i) {
        const PlotSeries& series = plot.series[i];
        if (series.kind == PlotSeries::Kind::Guide) {
            return -1;
        }
        return (series.detector == "cebag") == (series.kind == PlotSeries::Kind::Points) ? 0 : 1;
    });
    return order;
}

} // namespace

std::unique_ptr<QChart> plotChart(const Plot& plot, const QPalette& palette, const QFont& font) {
    auto chart = bareChart(palette, font);
    chart->legend()->setAlignment(Qt::AlignTop);
    chart->legend()->setVisible(false);
    if (!plot.empty.empty()) {
        return chart;
    }
    const std::vector<SeriesStyle> styles = stylesOf(plot, palette, font);
    const bool markers =
        std::ranges::count(plot.series, PlotSeries::Kind::Points, &PlotSeries::kind) > 0;
    // Qt Charts leaves no room for the half of a label that lies beyond the end of its axis.
    const int em = QFontInfo(font).pixelSize();
    chart->setMargins({0, em / 2, em, 0});
    QAbstractAxis* across = axisOf(plot.x, markers, palette, font);
    QAbstractAxis* up = axisOf(plot.y, markers, palette, font);
    chart->addAxis(across, Qt::AlignBottom);
    chart->addAxis(up, Qt::AlignLeft);
    bool anyListed = false;
    for (const std::size_t i : paintingOrder(plot)) {
        const PlotSeries& series = plot.series[i];
        QAbstractSeries* drawn = seriesOf(series, styles[i]);
        const bool listed = !series.title.empty() &&
                            (series.detector.empty() || series.kind == PlotSeries::Kind::Histogram);
        // A legend's labels are rich text, and it has one line, so a marker's figure is left to its
        // tooltip.
        const QString title = qString(series.title);
        const bool marker = series.kind == PlotSeries::Kind::Points;
        drawn->setName((marker ? title.section(" (", 0, 0) : title).toHtmlEscaped());
        chart->addSeries(drawn);
        drawn->attachAxis(across);
        drawn->attachAxis(up);
        QLegendMarker* key = chart->legend()->markers(drawn).front();
        key->setVisible(listed);
        if (series.kind == PlotSeries::Kind::Histogram) {
            key->setShape(QLegend::MarkerShapeRectangle);
            key->setPen(styles[i].pen);
            key->setBrush(styles[i].fill);
        }
        anyListed = anyListed || listed;
    }
    chart->legend()->setVisible(anyListed);
    return chart;
}

} // namespace cebag::ui
