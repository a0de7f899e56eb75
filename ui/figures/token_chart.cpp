#include "ui/figures/token_chart.h"

#include "core/stats/cebag.h"
#include "ui/figures/chart_style.h"
#include "ui/figures/convert.h"
#include "ui/figures/theme.h"
#include "ui/figures/token_cells.h"

#include <QAreaSeries>
#include <QCategoryAxis>
#include <QChart>
#include <QCoreApplication>
#include <QFontMetricsF>
#include <QLegendMarker>
#include <QLineSeries>

#include <algorithm>
#include <cmath>
#include <functional>

namespace cebag::ui {

namespace {

struct TokenChart {
    Q_DECLARE_TR_FUNCTIONS(TokenChart)
};

QCategoryAxis* axisIn(const QPalette& palette, const QFont& font) {
    auto* axis = new QCategoryAxis;
    axis->setLabelsPosition(QCategoryAxis::AxisLabelsPositionOnValue);
    styleAxis(*axis, palette, font);
    return axis;
}

void labelTokens(QCategoryAxis& axis, const Evidence& evidence, double plotWidth) {
    const auto count = static_cast<int>(evidence.tokens.size());
    axis.setRange(0.5, count + 0.5);
    axis.setGridLineVisible(false);
    const QList<TokenCell> cells = cellsOf(evidence.tokens, true);
    const QFontMetricsF metrics(axis.labelsFont());
    const bool named = std::ranges::all_of(cells, [&](const TokenCell& cell) {
        return metrics.horizontalAdvance(cell.label) + 8 < plotWidth / count;
    });
    if (named) {
        int position = 0;
        for (const TokenCell& cell : cells) {
            position += cell.tokens;
            // Labels are rich text, and an axis drops one that repeats another.
            axis.append(
                QString("%1<!--%2-->").arg(cell.label.toHtmlEscaped(), QString::number(position)),
                position);
        }
        return;
    }
    axis.setTitleText(TokenChart::tr("Token number"));
    const int step = roundStep(count * 36 / std::max(plotWidth, 36.0));
    for (int position = step; position <= count; position += step) {
        axis.append(QString::number(position), position);
    }
}

void labelNats(QCategoryAxis& axis, double lowest, double highest) {
    const int step = roundStep(-lowest / 4);
    const int bottom = step * static_cast<int>(std::floor(lowest / step));
    const double margin = -0.05 * bottom;
    axis.setStartValue(bottom - margin);
    axis.setRange(bottom - margin, std::max(highest, margin));
    for (int value = bottom; value <= 0; value += step) {
        axis.append(formatNumber(value, 0), value);
    }
    axis.setTitleText(TokenChart::tr("ln p (nats)"));
}

QLineSeries* level(double y, double count) {
    auto* line = new QLineSeries;
    line->append({{0.5, y}, {count + 0.5, y}});
    return line;
}

QLineSeries* passOf(const Evidence& evidence, float AnswerToken::* logp, const QString& name) {
    auto* line = new QLineSeries;
    line->setName(name);
    QList<QPointF> points;
    for (const AnswerToken& token : evidence.tokens) {
        points.append({static_cast<double>(points.size() + 1), token.*logp});
    }
    line->append(points);
    line->setPointsVisible(points.size() <= 60);
    line->setMarkerSize(3);
    return line;
}

} // namespace

std::unique_ptr<QChart> tokenChart(const Evidence& whole, Grounds grounds, const QPalette& palette,
                                   const QFont& font, double width) {
    Evidence evidence = whole;
    std::erase_if(evidence.tokens, std::mem_fn(&AnswerToken::isThought));
    auto chart = bareChart(palette, font);
    QCategoryAxis* across = axisIn(palette, font);
    QCategoryAxis* up = axisIn(palette, font);
    chart->addAxis(across, Qt::AlignBottom);
    chart->addAxis(up, Qt::AlignLeft);
    const auto add = [&](auto* series, const QPen& pen) {
        chart->addSeries(series);
        series->attachAxis(across);
        series->attachAxis(up);
        series->setPen(pen);
    };

    // At least this deep, so that a confident answer looks flat instead of being magnified.
    double lowest = -4;
    double highest = 0;
    const QColor accent = palette.color(QPalette::Accent);
    if (const Result<Cebag> result = cebagOf(evidence); result.ok()) {
        const Cebag& terms = result.value();
        const auto count = static_cast<double>(evidence.tokens.size());
        lowest = std::min(lowest, terms.mean - terms.sigma);
        highest = terms.mean + terms.sigma;
        auto* band = new QAreaSeries(level(highest, count), level(terms.mean - terms.sigma, count));
        band->upperSeries()->setParent(band);
        band->lowerSeries()->setParent(band);
        band->setName(TokenChart::tr("Mean ± σ"));
        add(band, Qt::NoPen);
        band->setBrush(
            QColor(accent.red(), accent.green(), accent.blue(), isDark(palette) ? 60 : 40));
        QLegendMarker* marker = chart->legend()->markers(band).front();
        marker->setShape(QLegend::MarkerShapeRectangle);
        marker->setBrush(QColor(accent.red(), accent.green(), accent.blue(), 110));
        QLineSeries* mean = level(terms.mean, count);
        add(mean, QPen(accent, 1, Qt::DotLine));
        chart->legend()->markers(mean).front()->setVisible(false);
    }
    for (const AnswerToken& token : evidence.tokens) {
        lowest = std::min<double>({lowest, token.logp, token.logpText});
    }
    add(passOf(evidence, &AnswerToken::logpText, grounds.without()),
        QPen(palette.color(QPalette::PlaceholderText), 1.5, Qt::DashLine));
    add(passOf(evidence, &AnswerToken::logp, grounds.with()), QPen(accent, 2));

    chart->legend()->setReverseMarkers();

    constexpr double axisAndLegend = 170;
    labelTokens(*across, evidence, width - axisAndLegend);
    labelNats(*up, lowest, highest);
    return chart;
}

} // namespace cebag::ui
