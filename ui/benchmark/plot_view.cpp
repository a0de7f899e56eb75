#include "ui/benchmark/plot_view.h"

#include "ui/figures/convert.h"
#include "ui/figures/plot_chart.h"

#include <QMouseEvent>
#include <QToolTip>

namespace cebag::ui {

namespace {

constexpr double reach = 14;

bool standsForCases(const PlotPoint* point) {
    return point != nullptr && (point->scores || point->trial);
}

} // namespace

PlotView::PlotView(const QString& name) : ChartView(name) {
    setMouseTracking(true);
    setMinimumSize(260, 200);
}

void PlotView::setPlot(Plot plot) {
    plot_ = std::move(plot);
    setAccessibleDescription(qString(plot_.title + ". " + plot_.caption));
    draw();
}

void PlotView::draw() {
    replaceChart(plotChart(plot_, palette(), font()));
    viewport()->update();
}

void PlotView::setMark(const std::optional<QPointF>& mark) {
    if (std::exchange(mark_, mark) != mark) {
        viewport()->update();
    }
}

QPointF PlotView::positionOf(const QPointF& value) const {
    return viewportTransform().map(chart()->mapToScene(chart()->mapToPosition(value)));
}

std::pair<const PlotSeries*, const PlotPoint*> PlotView::pointAt(const QPointF& position) const {
    std::pair<const PlotSeries*, const PlotPoint*> nearest;
    double least = reach;
    for (const PlotSeries& series : plot_.series) {
        if (series.kind == PlotSeries::Kind::Guide || !plot_.empty.empty()) {
            continue;
        }
        for (const PlotPoint& point : series.points) {
            QPointF place = positionOf({point.x, point.y});
            // Anywhere on a bar will do, and of two the shorter, which is in front, is meant.
            double behind = 0;
            if (series.kind == PlotSeries::Kind::Histogram && position.y() > place.y()) {
                behind = (position.y() - place.y()) / height();
                place.setY(std::min(position.y(), positionOf({point.x, 0}).y()));
            }
            if (const double distance = QLineF(place, position).length() + behind;
                distance < least) {
                least = distance;
                nearest = {&series, &point};
            }
        }
    }
    return nearest;
}

void PlotView::mouseMoveEvent(QMouseEvent* event) {
    const auto [series, point] = pointAt(event->position());
    viewport()->setCursor(standsForCases(point) ? Qt::PointingHandCursor : Qt::ArrowCursor);
    if (point == nullptr) {
        QToolTip::hideText();
        return;
    }
    QStringList lines{qString(series->title),
                      qString(plot_.x.title) + ": " + formatNumber(point->x, 3),
                      qString(plot_.y.title) + ": " + formatNumber(point->y, 3)};
    if (standsForCases(point)) {
        lines.append(tr("Click to inspect these cases."));
    }
    QToolTip::showText(event->globalPosition().toPoint(), literally(lines.join('\n').trimmed()),
                       this);
}

void PlotView::mouseReleaseEvent(QMouseEvent* event) {
    if (const auto [series, point] = pointAt(event->position());
        event->button() == Qt::LeftButton && standsForCases(point)) {
        Q_EMIT clicked(*series, *point);
    }
}

void PlotView::drawForeground(QPainter* painter, const QRectF& /*area*/) {
    painter->setPen(QPen(palette().color(QPalette::WindowText), 2));
    if (!plot_.empty.empty()) {
        painter->setPen(palette().color(QPalette::PlaceholderText));
        painter->drawText(sceneRect().adjusted(20, 0, -20, 0), Qt::AlignCenter | Qt::TextWordWrap,
                          qString(plot_.empty));
    } else if (mark_ && !plot_.series.empty()) {
        painter->drawEllipse(chart()->mapToScene(chart()->mapToPosition(*mark_)), 6, 6);
    }
}

void PlotView::changeEvent(QEvent* event) {
    if (event->type() == QEvent::PaletteChange && !plot_.series.empty()) {
        draw();
    }
    ChartView::changeEvent(event);
}

} // namespace cebag::ui
