#include "ui/figures/scales.h"

#include <QCoreApplication>
#include <QPainter>
#include <QPalette>

#include <algorithm>
#include <cmath>

namespace cebag::ui {

namespace {

struct Scales {
    Q_DECLARE_TR_FUNCTIONS(Scales)
};

constexpr double barHeight = 7;

double shareOf(const ColourScale& scale, double value) {
    return std::clamp((value - scale.left) / (scale.right - scale.left), 0.0, 1.0);
}

void paintScale(QPainter& painter, const QRectF& area, const ColourScale& scale) {
    const QFontMetricsF metrics(painter.font());
    painter.drawText(area, Qt::AlignLeft | Qt::AlignTop,
                     metrics.elidedText(scale.title, Qt::ElideRight, area.width()));

    const QRectF bar(area.left(), area.top() + metrics.height() + 1, area.width(), barHeight);
    QLinearGradient gradient(bar.topLeft(), bar.topRight());
    for (qsizetype i = 0; i < scale.colours.size(); ++i) {
        gradient.setColorAt(static_cast<double>(i) / static_cast<double>(scale.colours.size() - 1),
                            scale.colours[i]);
    }
    painter.fillRect(bar, gradient);

    for (const ColourScale::Tick& tick : scale.ticks) {
        const double x = bar.left() + bar.width() * shareOf(scale, tick.value);
        const double width = metrics.horizontalAdvance(tick.label);
        painter.drawLine(QLineF(x, bar.bottom(), x, bar.bottom() + 2));
        painter.drawText(QPointF(std::max(bar.left(), std::min(x - width / 2, bar.right() - width)),
                                 bar.bottom() + 2 + metrics.ascent()),
                         tick.label);
    }
}

} // namespace

QColor ColourScale::colourOf(double value) const {
    const double place = shareOf(*this, value) * static_cast<double>(colours.size() - 1);
    const qsizetype below = std::min(static_cast<qsizetype>(place), colours.size() - 2);
    const auto between = static_cast<float>(place - static_cast<double>(below));
    const QColor from = colours[below];
    const QColor to = colours[below + 1];
    return QColor::fromRgbF(std::lerp(from.redF(), to.redF(), between),
                            std::lerp(from.greenF(), to.greenF(), between),
                            std::lerp(from.blueF(), to.blueF(), between));
}

ColourScale probabilityScale() {
    return {
        Scales::tr("Probability (log scale)"),
        0,
        std::log(0.001),
        {0xfff7ec, 0xfdc689, 0xf5863a, 0xc8480c, 0x742104},
        {{0, "100%"}, {std::log(0.1), "10%"}, {std::log(0.01), "1%"}, {std::log(0.001), "≤0.1%"}}};
}

ColourScale gainScale(Grounds grounds) {
    return {Scales::tr("%1 (nats)").arg(grounds.gain()),
            -4,
            4,
            {0x8a1257, 0xe08fbb, 0xf7f7f7, 0x7db8dc, 0x124e8f},
            {{-4, Scales::tr("≤−4 less likely")}, {0, "0"}, {4, Scales::tr("more likely ≥+4")}}};
}

ColourScale doubtScale() {
    return {Scales::tr("Doubt"),
            0,
            1,
            {0xfcfbfd, 0xefedf5, 0xbcbddc, 0x756bb1, 0x3f007d},
            {{0, "0"}, {0.5, "50"}, {1, "100"}}};
}

QColor textColourOn(const QColor& background) {
    return qGray(background.rgb()) > 125 ? Qt::black : Qt::white;
}

double scalesHeight(const QFont& font) {
    return 2 * QFontMetricsF(font).height() + barHeight + 3;
}

void paintScales(QPainter& painter, const QRectF& area, Grounds grounds, bool withDoubt,
                 const QPalette& palette) {
    const double gap = withDoubt ? 12 : 24;
    const double doubt = withDoubt ? area.width() / 7 : 0;
    const double rest = area.width() - doubt - (withDoubt ? 2 : 1) * gap;
    // The gain's ticks have the longer labels.
    const double first = rest * (withDoubt ? 0.45 : 0.5);
    painter.setPen(palette.color(QPalette::PlaceholderText));
    paintScale(painter, QRectF(area.left(), area.top(), first, area.height()), probabilityScale());
    paintScale(painter, QRectF(area.left() + first + gap, area.top(), rest - first, area.height()),
               gainScale(grounds));
    if (withDoubt) {
        paintScale(painter, QRectF(area.right() - doubt, area.top(), doubt, area.height()),
                   doubtScale());
    }
}

} // namespace cebag::ui
