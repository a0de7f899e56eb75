#pragma once

#include "ui/figures/token_heatmap.h"

#include <QAbstractScrollArea>

namespace cebag::ui {

/// The token heatmaps, which scroll, above their colour scales, which stay. Pointing at a token
/// gives its numbers; so do Left and Right while the view has the focus.
class HeatmapView : public QAbstractScrollArea {
    Q_OBJECT

public:
    HeatmapView();

    void setCells(QList<TokenCell> cells, Grounds grounds);
    const TokenHeatmap& heatmap() const { return heatmap_; }

    QSize sizeHint() const override;
    QSize minimumSizeHint() const override;

protected:
    bool event(QEvent* event) override;
    bool viewportEvent(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    void layOut(QList<TokenCell> cells);
    int scalesBand() const;
    QRect onScreen(qsizetype cell) const;
    void explain(qsizetype cell);

    Grounds grounds_;
    TokenHeatmap heatmap_;
    qsizetype focused_ = -1;
};

} // namespace cebag::ui
