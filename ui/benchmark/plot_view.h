#pragma once

#include "core/report/plot.h"
#include "ui/widgets/chart_view.h"

#include <optional>

namespace cebag::ui {

/// A plot whose points say what they are, and can be clicked.
class PlotView : public ChartView {
    Q_OBJECT

public:
    explicit PlotView(const QString& name);

    void setPlot(Plot plot);
    const Plot& plot() const { return plot_; }
    /// Rings a place in the plot's own units.
    void setMark(const std::optional<QPointF>& mark);
    /// In the viewport.
    QPointF positionOf(const QPointF& value) const;

Q_SIGNALS:
    void clicked(const cebag::PlotSeries& series, const cebag::PlotPoint& point);

protected:
    void drawForeground(QPainter* painter, const QRectF& area) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void changeEvent(QEvent* event) override;

private:
    /// Nulls if no point is near.
    std::pair<const PlotSeries*, const PlotPoint*> pointAt(const QPointF& position) const;
    void draw();

    Plot plot_;
    std::optional<QPointF> mark_;
};

} // namespace cebag::ui
