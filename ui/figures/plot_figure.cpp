#include "ui/figures/chart_style.h"
#include "ui/figures/convert.h"
#include "ui/figures/plot_chart.h"
#include "ui/figures/series_style.h"
#include "ui/figures/theme.h"

#include <QChart>
#include <QFontInfo>
#include <QFontMetricsF>
#include <QGuiApplication>
#include <QPainter>
#include <QPainterPath>

#include <algorithm>
#include <cmath>

namespace cebag::ui {

namespace {

// A figure is laid out in these units, and then scaled to its size.
constexpr int fontSize = 12;
constexpr double plotMargin = 5;
constexpr double panelGap = 8;
constexpr double keyWidth = 24;
constexpr double longestTitle = 230;
constexpr int wrapped = Qt::AlignTop | Qt::TextWordWrap;

struct Entry {
    QString title;
    PlotSeries::Kind kind;
    SeriesStyle style;
};

struct Layout {
    double scale = 1;
    QRectF chart;
    QPointF legend;
    qsizetype legendRows = 1;
    QRectF caption;
};

QFont fontOf(int size) {
    QFont font = QGuiApplication::font();
    font.setFamily(QFontInfo(font).family()); // An SVG must name a real one.
    font.setPixelSize(size);
    font.setHintingPreference(QFont::PreferNoHinting);
    return font;
}

/// All but the chart, which needs the UI thread.
class Surround {
public:
    Surround(const Plot& plot, const QPalette& palette)
        : palette_(palette),
          caption_(
              qString(plot.title + ". " + plot.caption + " For research use only.").simplified()) {
        const QFontMetricsF metrics(font_);
        const std::vector<SeriesStyle> styles = stylesOf(plot, palette, font_);
        for (std::size_t i = 0; i < styles.size(); ++i) {
            const PlotSeries& series = plot.series[i];
            const QString title = metrics.elidedText(qString(series.title).simplified(),
                                                     Qt::ElideMiddle, longestTitle);
            if (!title.isEmpty()) {
                entries_.append({title, series.kind, styles[i]});
                column_ = std::max(column_, keyWidth + metrics.horizontalAdvance(title) + panelGap);
            }
        }
        row_ = metrics.height() + 2;
        // Qt Charts cuts short an axis title that is longer than its axis.
        const auto room = [&](const PlotAxis& axis) {
            return std::min(metrics.horizontalAdvance(qString(axis.title)), 400.0) + 7 * fontSize;
        };
        leastChart_ = {std::max(room(plot.x), 225.0), std::max(room(plot.y), 180.0)};
    }

    const QFont& font() const { return font_; }

    /// With type of 8 points, or as little less as it takes for everything to fit.
    Layout layoutFor(const QSizeF& size) const {
        for (int attempt = 0;; ++attempt) {
            const double scale = 8.0 / 72 * pixelsPerInch / fontSize * std::pow(0.97, attempt);
            const Layout layout = layoutAt(size, scale);
            if (roomIn(layout) >= 1 || attempt == 100) {
                return layout;
            }
        }
    }

    void paint(QPainter& painter, const Layout& layout) const {
        painter.setFont(font_);
        for (qsizetype i = 0; i < entries_.size(); ++i) {
            const auto [column, row] = std::lldiv(i, layout.legendRows);
            const QPointF corner = layout.legend + QPointF(static_cast<double>(column) * column_,
                                                           static_cast<double>(row) * row_);
            paintKey(painter, entries_[i], QRectF(corner, QSizeF(keyWidth - 5, row_)));
            painter.setPen(palette_.color(QPalette::WindowText));
            painter.drawText(QRectF(corner + QPointF(keyWidth, 0), QSizeF(column_, row_)),
                             Qt::AlignVCenter | Qt::TextDontClip, entries_[i].title);
        }
        painter.setFont(small_);
        painter.setPen(palette_.color(QPalette::PlaceholderText));
        painter.drawText(layout.caption, wrapped | Qt::TextDontClip, caption_);
    }

private:
    /// Below 1 if the chart is too small.
    double roomIn(const Layout& layout) const {
        return std::min(layout.chart.width() / leastChart_.width(),
                        layout.chart.height() / leastChart_.height());
    }

    /// A short legend goes below the chart, and a long one wherever leaves it the larger square.
    Layout layoutAt(const QSizeF& size, double scale) const {
        QRectF page =
            QRectF({}, size / scale).adjusted(plotMargin, plotMargin, -plotMargin, -plotMargin);
        const QRectF text = QFontMetricsF(small_).boundingRect(page, wrapped, caption_);
        if (text.width() > page.width()) {
            return {scale};
        }
        const QRectF caption(page.left(), page.bottom() - text.height(), page.width(),
                             text.height());
        page.setBottom(caption.top() - panelGap / 2);
        if (entries_.isEmpty()) {
            return {scale, page, {}, 1, caption};
        }
        const auto count = static_cast<double>(entries_.size());
        const double columns = std::ceil(count / std::max(1.0, std::floor(page.height() / row_)));
        Layout beside{scale,
                      page.adjusted(0, 0, panelGap / 2 - columns * column_, 0),
                      {},
                      qRound(std::ceil(count / columns)),
                      caption};
        beside.legend = beside.chart.topRight() + QPointF(panelGap / 2, 0);

        const double across = std::max(1.0, std::floor((page.width() + panelGap) / column_));
        const double rows = std::ceil(count / across);
        Layout below{scale, page.adjusted(0, 0, 0, -rows * row_), {}, qRound(rows), caption};
        below.legend = {page.center().x() - (std::ceil(count / rows) * column_ - panelGap) / 2,
                        below.chart.bottom()};
        const auto square = [](const Layout& layout) {
            return std::min(layout.chart.width(), layout.chart.height());
        };
        const bool lower =
            rows <= 2 ? square(below) > 0.8 * square(beside) : square(below) > square(beside);
        return lower && column_ < page.width() ? below : beside;
    }

    static void paintKey(QPainter& painter, const Entry& entry, const QRectF& box) {
        painter.setPen(entry.style.pen);
        painter.setBrush(entry.style.fill);
        const QPointF middle = box.center();
        if (entry.kind == PlotSeries::Kind::Points) {
            painter.drawPath(markerOf(entry.style).translated(middle));
        } else if (entry.kind == PlotSeries::Kind::Histogram) {
            painter.drawRect(box.adjusted(2, 4, -2, -4));
        } else {
            painter.drawLine(QPointF(box.left(), middle.y()), QPointF(box.right(), middle.y()));
        }
    }

    QPalette palette_;
    QString caption_;
    QFont font_ = fontOf(fontSize);
    QFont small_ = fontOf(fontSize - 1);
    QList<Entry> entries_;
    double column_ = 0;
    double row_ = 0;
    QSizeF leastChart_;
};

/// An outside column's pen comes from its name, so two may have the same. On paper, where there is
/// no pointer to ask, the later takes that of another name.
Plot withDistinctPens(Plot plot, const QPalette& palette) {
    QList<QPen> taken;
    for (PlotSeries& series : plot.series) {
        if (series.detector.empty() || series.kind == PlotSeries::Kind::Histogram) {
            continue;
        }
        for (int tries = 0; tries < 50 && taken.contains(penOf(series.detector, palette));
             ++tries) {
            series.detector += '*';
        }
        taken += penOf(series.detector, palette);
    }
    return plot;
}

} // namespace

Figure plotFigure(const Plot& plot, const QSizeF& millimetres) {
    const QPalette palette = paletteOf(Theme::Light);
    const Plot drawn = withDistinctPens(plot, palette);
    const QSizeF size = millimetres / 25.4 * pixelsPerInch;
    const Surround surround(drawn, palette);
    const Layout layout = surround.layoutFor(size);

    std::function<void(QPainter&)> middle = [layout, why = qString(plot.empty)](QPainter& painter) {
        painter.drawText(QRectF({}, layout.chart.size()), Qt::AlignCenter | Qt::TextWordWrap, why);
    };
    if (plot.empty.empty()) {
        std::unique_ptr<QChart> chart = plotChart(drawn, palette, surround.font());
        chart->legend()->setVisible(false);
        middle = recorded(std::move(chart), layout.chart.size());
    }
    return {qString(plot.title), size, [=](QPainter& painter) {
                painter.scale(layout.scale, layout.scale);
                surround.paint(painter, layout);
                painter.translate(layout.chart.topLeft());
                painter.setBrush(Qt::NoBrush);
                middle(painter);
            }};
}

} // namespace cebag::ui
