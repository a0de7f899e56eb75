#pragma once

#include <QChartView>

#include <memory>

namespace cebag::ui {

/// Shows a chart on the window's own background, at whatever size it is given.
class ChartView : public QChartView {
public:
    explicit ChartView(const QString& name) {
        setAccessibleName(name);
        setRenderHint(QPainter::Antialiasing);
        setFrameShape(QFrame::NoFrame);
        setFocusPolicy(Qt::NoFocus);
        setAcceptDrops(false);
        setBackgroundRole(QPalette::Window);
        viewport()->setBackgroundRole(QPalette::Window);
        setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
        chart()->setBackgroundVisible(false);
    }

    void replaceChart(std::unique_ptr<QChart> replacement) {
        const std::unique_ptr<QChart> old(chart());
        setChart(replacement.release());
    }
};

} // namespace cebag::ui
