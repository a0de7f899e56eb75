#include "ui/figures/token_heatmap.h"

#include "core/stats/logistic.h"
#include "ui/figures/convert.h"
#include "ui/figures/scales.h"

#include <QFontInfo>
#include <QPainter>

#include <algorithm>
#include <cmath>

namespace cebag::ui {

namespace {

constexpr int rows = 3;
constexpr double cellGap = 2;
constexpr double lineGap = 10;
constexpr double padding = 5;

} // namespace

QStringList TokenHeatmap::rowNames() const {
    return {grounds_.with(), grounds_.without(), grounds_.gain()};
}

QStringList TokenHeatmap::markNames() const {
    QStringList names;
    for (const TokenCell::Mark& mark : cells_.value(0).marks) {
        names << mark.detector;
    }
    return names;
}

TokenHeatmap::TokenHeatmap(QList<TokenCell> cells, Grounds grounds, const QFont& font, double width)
    : cells_(std::move(cells)), grounds_(grounds), font_(font), smallFont_(font) {
    smallFont_.setPixelSize(std::max(10, QFontInfo(font).pixelSize() - 2));
    const QFontMetricsF metrics(font_);
    const QFontMetricsF small(smallFont_);
    rowHeight_ = std::ceil(metrics.height() + small.height()) + cellGap + 1;
    for (const QString& name : rowNames()) {
        indent_ = std::max(indent_, std::ceil(metrics.horizontalAdvance(name)) + 2 * padding);
    }
    for (const QString& name : markNames()) {
        indent_ = std::max(indent_, std::ceil(small.horizontalAdvance(name)) + 2 * padding);
    }
    markHeight_ = std::ceil(small.height()) + cellGap + 1;
    const double stave = rows * rowHeight_ + static_cast<double>(markNames().size()) * markHeight_;

    // Wide enough for any number, so that nothing moves when the second pass arrives.
    const double narrowest = small.horizontalAdvance("<0.1%");
    QPointF corner(indent_, 0);
    for (const TokenCell& cell : std::as_const(cells_)) {
        const double wanted = std::ceil(std::max(narrowest, metrics.horizontalAdvance(cell.label)));
        const double cellWidth = std::min(wanted + 2 * padding, width - indent_);
        if (corner.x() + cellWidth > width && corner.x() > indent_) {
            corner = {indent_, corner.y() + stave + lineGap};
        }
        columns_.append({corner, QSizeF(cellWidth, stave - cellGap)});
        corner.rx() += cellWidth + cellGap;
    }
    height_ = corner.y() + stave;
}

qsizetype TokenHeatmap::cellAt(const QPointF& point) const {
    const auto found = std::ranges::find_if(
        columns_, [&](const QRectF& column) { return column.contains(point); });
    return found == columns_.end() ? -1 : found - columns_.begin();
}

void TokenHeatmap::paintRowNames(QPainter& painter, double top) const {
    painter.setFont(font_);
    for (const QString& name : rowNames()) {
        painter.drawText(QRectF(0, top, indent_, rowHeight_ - cellGap), Qt::AlignVCenter, name);
        top += rowHeight_;
    }
    painter.setFont(smallFont_);
    for (const QString& name : markNames()) {
        painter.drawText(QRectF(0, top, indent_, markHeight_ - cellGap), Qt::AlignVCenter, name);
        top += markHeight_;
    }
}

void TokenHeatmap::paintMarks(QPainter& painter, QRectF box, const TokenCell& cell) const {
    const ColourScale doubt = doubtScale();
    painter.setFont(smallFont_);
    box.setHeight(markHeight_ - cellGap);
    for (const TokenCell::Mark& mark : cell.marks) {
        if (!std::isnan(mark.odds)) {
            const QColor fill = doubt.colourOf(sigmoid(mark.odds));
            painter.setPen(QColor(128, 128, 128, 70));
            painter.setBrush(fill);
            painter.drawRoundedRect(box.adjusted(0.5, 0.5, -0.5, -0.5), 3, 3);
            painter.setPen(textColourOn(fill));
            painter.drawText(box, Qt::AlignCenter, formatDoubt(mark.odds));
        }
        box.translate(0, markHeight_);
    }
}

void TokenHeatmap::paintBox(QPainter& painter, const QRectF& box, const TokenCell& cell,
                            const QColor& fill, const QString& value) const {
    painter.setPen(QPen(QColor(128, 128, 128, cell.scored ? 70 : 255), 1,
                        cell.scored ? Qt::SolidLine : Qt::DashLine));
    painter.setBrush(fill);
    painter.drawRoundedRect(box.adjusted(0.5, 0.5, -0.5, -0.5), 3, 3);

    painter.setPen(textColourOn(fill));
    painter.setFont(font_);
    painter.drawText(box.adjusted(0, 1, 0, 0), Qt::AlignHCenter | Qt::AlignTop,
                     QFontMetricsF(font_).elidedText(cell.label, Qt::ElideRight, box.width()));
    painter.setFont(smallFont_);
    painter.drawText(box.adjusted(0, 0, 0, -1), Qt::AlignHCenter | Qt::AlignBottom, value);
}

void TokenHeatmap::paint(QPainter& painter, const QPalette& palette) const {
    const ColourScale probability = probabilityScale();
    const ColourScale gain = gainScale(grounds_);
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(palette.color(QPalette::WindowText));
    paintRowNames(painter, 0);
    for (qsizetype i = 0; i < cells_.size(); ++i) {
        const TokenCell& cell = cells_[i];
        const QRectF first(columns_[i].topLeft(),
                           QSizeF(columns_[i].width(), rowHeight_ - cellGap));
        const QRectF second = first.translated(0, rowHeight_);
        const QRectF third = second.translated(0, rowHeight_);
        if (i > 0 && first.top() != columns_[i - 1].top()) {
            painter.setPen(palette.color(QPalette::WindowText));
            paintRowNames(painter, first.top());
        }
        paintBox(painter, first, cell, probability.colourOf(cell.logp),
                 formatProbability(cell.logp));
        if (cell.logpText) {
            const double shift = cell.logp - *cell.logpText;
            paintBox(painter, second, cell, probability.colourOf(*cell.logpText),
                     formatProbability(*cell.logpText));
            paintBox(painter, third, cell, gain.colourOf(shift), formatNumber(shift, 1, true));
        } else {
            paintBox(painter, second, cell, palette.color(QPalette::Window), "…");
            paintBox(painter, third, cell, palette.color(QPalette::Window), "…");
        }
        paintMarks(painter, third.translated(0, rowHeight_), cell);
    }
    painter.restore();
}

} // namespace cebag::ui
