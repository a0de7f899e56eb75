#pragma once

#include "ui/figures/token_cells.h"

#include <QCoreApplication>
#include <QFont>
#include <QPalette>
#include <QRectF>

class QPainter;

namespace cebag::ui {

/// The three heatmaps and any rows of marks, laid out for a width. They wrap together, like the
/// staves of a score, so that a token's values always stand above each other.
class TokenHeatmap {
    Q_DECLARE_TR_FUNCTIONS(TokenHeatmap)

public:
    TokenHeatmap(QList<TokenCell> cells, Grounds grounds, const QFont& font, double width);

    double height() const { return height_; }
    /// Where the tokens start, after the names of the rows.
    double indent() const { return indent_; }
    /// The font of the numbers and of the scales.
    const QFont& smallFont() const { return smallFont_; }

    const QList<TokenCell>& cells() const { return cells_; }
    bool hasMarks() const { return !markNames().isEmpty(); }
    /// The boxes of a cell, together.
    QRectF columnOf(qsizetype cell) const { return columns_[cell]; }
    /// -1 if there is none.
    qsizetype cellAt(const QPointF& point) const;

    void paint(QPainter& painter, const QPalette& palette) const;

private:
    QStringList rowNames() const;
    QStringList markNames() const;
    void paintMarks(QPainter& painter, QRectF box, const TokenCell& cell) const;
    void paintRowNames(QPainter& painter, double top) const;
    void paintBox(QPainter& painter, const QRectF& box, const TokenCell& cell, const QColor& fill,
                  const QString& value) const;

    QList<TokenCell> cells_;
    Grounds grounds_;
    QFont font_;
    QFont smallFont_;
    double rowHeight_ = 0;
    double markHeight_ = 0;
    double indent_ = 0;
    double height_ = 0;
    QList<QRectF> columns_;
};

} // namespace cebag::ui
