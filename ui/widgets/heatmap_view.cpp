#include "ui/widgets/heatmap_view.h"

#include "ui/figures/scales.h"

#include <QKeyEvent>
#include <QPainter>
#include <QScrollBar>
#include <QToolTip>

#include <algorithm>

namespace cebag::ui {

namespace {

constexpr int scalesGap = 4;

bool stepsAlong(const QKeyEvent& key) {
    return key.modifiers() == Qt::NoModifier &&
           (key.key() == Qt::Key_Left || key.key() == Qt::Key_Right);
}

} // namespace

HeatmapView::HeatmapView() : heatmap_({}, {}, font(), 0) {
    setAccessibleName(tr("Token heatmaps"));
    setFrameShape(QFrame::NoFrame);
    setFocusPolicy(Qt::TabFocus);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Maximum);
    viewport()->setBackgroundRole(QPalette::Window);
    verticalScrollBar()->setSingleStep(20);
}

void HeatmapView::setCells(QList<TokenCell> cells, Grounds grounds) {
    const bool streaming = !cells.isEmpty() && !cells.back().logpText;
    focused_ = -1;
    grounds_ = grounds;
    layOut(std::move(cells));
    verticalScrollBar()->setValue(streaming ? verticalScrollBar()->maximum() : 0);
}

void HeatmapView::layOut(QList<TokenCell> cells) {
    // Room for the scroll bar is always left, so that its coming does not rewrap the tokens.
    heatmap_ = TokenHeatmap(std::move(cells), grounds_, font(),
                            width() - verticalScrollBar()->sizeHint().width());
    const int visible = viewport()->height() - scalesBand();
    verticalScrollBar()->setPageStep(visible);
    verticalScrollBar()->setRange(0, std::max(0, qCeil(heatmap_.height()) - visible));
    updateGeometry();
    viewport()->update();
}

int HeatmapView::scalesBand() const {
    return qCeil(scalesHeight(heatmap_.smallFont())) + scalesGap;
}

QSize HeatmapView::sizeHint() const {
    return {400, qCeil(heatmap_.height()) + scalesBand()};
}

QSize HeatmapView::minimumSizeHint() const {
    return {400, qCeil(TokenHeatmap({}, {}, font(), 0).height()) + scalesBand()};
}

QRect HeatmapView::onScreen(qsizetype cell) const {
    return heatmap_.columnOf(cell).toRect().translated(0, -verticalScrollBar()->value());
}

void HeatmapView::explain(qsizetype cell) {
    QToolTip::showText(viewport()->mapToGlobal(onScreen(cell).bottomLeft()),
                       describe(heatmap_.cells()[cell], grounds_), viewport(), onScreen(cell));
}

bool HeatmapView::event(QEvent* event) {
    // Elsewhere these keys step through the cases.
    if (event->type() == QEvent::ShortcutOverride && stepsAlong(*static_cast<QKeyEvent*>(event))) {
        event->accept();
        return true;
    }
    return QAbstractScrollArea::event(event);
}

bool HeatmapView::viewportEvent(QEvent* event) {
    if (event->type() != QEvent::ToolTip) {
        return QAbstractScrollArea::viewportEvent(event);
    }
    const QPoint point = static_cast<QHelpEvent*>(event)->pos();
    const qsizetype cell = heatmap_.cellAt(point + QPoint(0, verticalScrollBar()->value()));
    if (cell >= 0 && point.y() < viewport()->height() - scalesBand()) {
        explain(cell);
    } else {
        QToolTip::hideText();
    }
    return true;
}

void HeatmapView::keyPressEvent(QKeyEvent* event) {
    if (!stepsAlong(*event) || heatmap_.cells().isEmpty()) {
        QAbstractScrollArea::keyPressEvent(event);
        return;
    }
    focused_ = std::clamp<qsizetype>(focused_ + (event->key() == Qt::Key_Right ? 1 : -1), 0,
                                     heatmap_.cells().size() - 1);
    verticalScrollBar()->setValue(qFloor(heatmap_.columnOf(focused_).top()));
    viewport()->update();
    explain(focused_);
}

void HeatmapView::resizeEvent(QResizeEvent* /*event*/) {
    layOut(heatmap_.cells());
}

void HeatmapView::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(viewport());
    const int visible = viewport()->height() - scalesBand();
    painter.setFont(heatmap_.smallFont());
    paintScales(painter,
                QRectF(heatmap_.indent(), visible + scalesGap,
                       viewport()->width() - heatmap_.indent() - 1, scalesBand() - scalesGap),
                grounds_, heatmap_.hasMarks(), palette());

    painter.setClipRect(0, 0, viewport()->width(), visible);
    painter.translate(0, -verticalScrollBar()->value());
    heatmap_.paint(painter, palette());
    if (hasFocus() && !heatmap_.cells().isEmpty()) {
        painter.setPen(QPen(palette().accent(), 2));
        painter.drawRect(
            heatmap_.columnOf(std::max<qsizetype>(focused_, 0)).adjusted(1, 1, -1, -1));
    }
}

} // namespace cebag::ui
