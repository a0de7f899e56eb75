#include "ui/figures/series_style.h"

#include "ui/figures/plot_chart.h"
#include "ui/figures/theme.h"

#include <QFontInfo>
#include <QPainterPath>

#include <algorithm>
#include <array>

namespace cebag::ui {

namespace {

using enum QScatterSeries::MarkerShape;

struct Hue {
    QRgb light;
    QRgb dark;
};

// After Okabe and Ito's palette, which colour-blind readers can tell apart.
constexpr Hue blue{0x0b559f, 0x5cb0ff};
constexpr Hue sky{0x3fa7dc, 0xa6dcf5};
constexpr Hue orange{0xe69f00, 0xf0b429};
constexpr Hue green{0x009e73, 0x35c79e};
constexpr Hue red{0xd55e00, 0xff7f45};
constexpr Hue pink{0xcc79a7, 0xe89cc6};
constexpr Hue ink{0x1b1e23, 0xf2f3f5};
constexpr Hue grey{0x7d838c, 0x969ca5};
constexpr Hue violet{0x7b3fbf, 0xb794f6};
constexpr Hue brown{0x7a4e1d, 0xc9a27a};
constexpr Hue olive{0x8f9400, 0xd4d94a};
constexpr Hue wine{0x9c1750, 0xf25c8a};

struct Look {
    const char* detector;
    Hue hue;
    Qt::PenStyle dashes;
    QScatterSeries::MarkerShape shape;
};

/// Kin share a hue or their dashes, and no two share both.
constexpr std::array<Look, 26> looks{
    {{"cebag", blue, Qt::SolidLine, MarkerShapeCircle},
     {"sigma_only", sky, Qt::SolidLine, MarkerShapeTriangle},
     {"e_only", sky, Qt::DotLine, MarkerShapeRotatedRectangle},
     {"cebag_tuned", ink, Qt::DashLine, MarkerShapeRectangle},
     {"avg_prob", orange, Qt::SolidLine, MarkerShapeCircle},
     {"max_prob", orange, Qt::DotLine, MarkerShapeTriangle},
     {"avg_ent", green, Qt::SolidLine, MarkerShapeRectangle},
     {"max_ent", green, Qt::DotLine, MarkerShapeRotatedRectangle},
     {"length", grey, Qt::SolidLine, MarkerShapeTriangle},
     {"se", pink, Qt::DashDotLine, MarkerShapeCircle},
     {"radflag", violet, Qt::DashDotLine, MarkerShapeRotatedRectangle},
     {"vase", red, Qt::DashLine, MarkerShapeRectangle},
     {"disagreement", brown, Qt::DashDotLine, MarkerShapeTriangle},
     {"cluster_entropy", pink, Qt::DotLine, MarkerShapeRectangle},
     {"ungrounded", olive, Qt::DashDotLine, MarkerShapeRotatedRectangle},
     {"four_signal", brown, Qt::DashLine, MarkerShapeCircle},
     {"question_only", wine, Qt::DashDotLine, MarkerShapeRectangle},
     {"probe", violet, Qt::SolidLine, MarkerShapeTriangle},
     {"fused", red, Qt::SolidLine, MarkerShapeCircle},
     {"span", olive, Qt::DashDotDotLine, MarkerShapeCircle},
     {"cortex", green, Qt::DashDotDotLine, MarkerShapeTriangle},
     {"role_break", wine, Qt::DashDotDotLine, MarkerShapeCircle},
     {"d_score", grey, Qt::DashDotDotLine, MarkerShapeRectangle},
     {"inner_expert", brown, Qt::DashDotDotLine, MarkerShapeRotatedRectangle},
     {"uniprobe", blue, Qt::DashDotDotLine, MarkerShapeRectangle},
     {"uniprobe_stream", sky, Qt::DashDotDotLine, MarkerShapeCircle}}};

Look lookOf(const std::string& detector) {
    if (const auto* known = std::ranges::find(looks, detector, &Look::detector);
        known != looks.end()) {
        return *known;
    }
    // An outside column's comes from its name, and so is the same in every plot.
    constexpr std::array hues{wine, olive, brown, violet, pink};
    constexpr std::array dashes{Qt::SolidLine, Qt::DashDotDotLine, Qt::DotLine, Qt::DashLine};
    std::size_t hash = 0;
    for (const unsigned char letter : detector) {
        hash = (hash * 37 + letter) % 65521;
    }
    return {"", hues.at(hash % hues.size()), dashes.at(hash % dashes.size()),
            looks.at(hash % looks.size()).shape};
}

QColor colourOf(const Hue& hue, const QPalette& palette) {
    return isDark(palette) ? hue.dark : hue.light;
}

/// `markers` and `lines` count those so far that belong to no detector.
SeriesStyle styleOf(const PlotSeries& series, const QPalette& palette, int& markers,
                    std::size_t& lines) {
    if (series.kind == PlotSeries::Kind::Guide) {
        return {QPen(palette.color(QPalette::PlaceholderText), 0.8, Qt::DashLine, Qt::FlatCap)};
    }
    if (series.kind == PlotSeries::Kind::Histogram) {
        const bool wrong = !series.points.empty() && series.points.front().hallucinated == true;
        QColor colour = colourOf(wrong ? red : blue, palette);
        const QPen pen(colour, 1.3, Qt::SolidLine, Qt::FlatCap, Qt::MiterJoin);
        colour.setAlpha(wrong ? 100 : 55);
        return {pen, colour};
    }
    const std::string detector = series.detector.empty() ? "cebag" : series.detector;
    if (series.kind == PlotSeries::Kind::Line) {
        constexpr std::array borrowed{"cebag", "vase", "max_ent", "radflag", "avg_prob"};
        return {penOf(series.detector.empty() ? borrowed.at(lines++ % borrowed.size()) : detector,
                      palette)};
    }
    const QPen rim(palette.color(QPalette::Base), 0.7);
    if (series.detector.empty() && markers++ > 0) {
        return {rim, colourOf(red, palette), MarkerShapeRotatedRectangle, 11};
    }
    const Look look = lookOf(detector);
    return {rim, colourOf(look.hue, palette), look.shape, detector == "cebag" ? 13.0 : 9.0};
}

} // namespace

QPen penOf(const std::string& detector, const QPalette& palette) {
    const Look look = lookOf(detector);
    return {colourOf(look.hue, palette), detector == "cebag" ? 2.8 : 1.3, look.dashes, Qt::FlatCap,
            Qt::BevelJoin};
}

std::vector<SeriesStyle> stylesOf(const Plot& plot, const QPalette& palette, const QFont& font) {
    const double scale = QFontInfo(font).pixelSize() / 12.0;
    std::vector<SeriesStyle> styles;
    styles.reserve(plot.series.size());
    int markers = 0;
    std::size_t lines = 0;
    for (const PlotSeries& series : plot.series) {
        SeriesStyle& style = styles.emplace_back(styleOf(series, palette, markers, lines));
        style.pen.setWidthF(style.pen.widthF() * scale);
        style.markerSize *= scale;
    }
    return styles;
}

QPainterPath markerOf(const SeriesStyle& style) {
    const double r = style.markerSize / 2;
    QPainterPath path;
    if (style.shape == MarkerShapeCircle) {
        path.addEllipse({}, r, r);
    } else if (style.shape == MarkerShapeTriangle) {
        path.addPolygon(QPolygonF({{-r, r}, {0, -r}, {r, r}}));
    } else if (style.shape == MarkerShapeRotatedRectangle) {
        path.addPolygon(QPolygonF({{-r, 0}, {0, -r}, {r, 0}, {0, r}}));
    } else {
        path.addRect(-r, -r, 2 * r, 2 * r);
    }
    path.closeSubpath();
    return path;
}

} // namespace cebag::ui
