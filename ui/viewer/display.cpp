#include "ui/viewer/display.h"

#include "ui/figures/convert.h"

#include <QCoreApplication>
#include <QPainter>

namespace cebag::ui {

namespace {

struct Displays {
    Q_DECLARE_TR_FUNCTIONS(Displays)
};

} // namespace

QImage displayed(const Image& image, const Display& display) {
    QImage shown =
        qImage(render(image, display.window ? windowFor(image, *display.window) : image.window));
    if (display.inverted) {
        shown.invertPixels();
    }
    return shown;
}

void paintOverImage(QPainter& painter, const QRectF& area, Qt::Alignment where,
                    const QString& text) {
    if (!text.isEmpty()) {
        const QRectF box =
            painter.boundingRect(area.adjusted(8, 6, -8, -6), static_cast<int>(where), text);
        painter.fillRect(box.adjusted(-4, -2, 4, 2), QColor(0, 0, 0, 150));
        painter.drawText(box, static_cast<int>(where), text);
    }
}

void paintEdges(QPainter& painter, const QRectF& area, const Image& image) {
    const std::array<Qt::Alignment, 4> places{
        Qt::AlignLeft | Qt::AlignVCenter, Qt::AlignHCenter | Qt::AlignTop,
        Qt::AlignRight | Qt::AlignVCenter, Qt::AlignHCenter | Qt::AlignBottom};
    painter.save();
    QFont bold = painter.font();
    bold.setBold(true);
    painter.setFont(bold);
    painter.setPen(QColor(0xffd75e));
    for (std::size_t edge = 0; edge < places.size(); ++edge) {
        paintOverImage(painter, area, places.at(edge), qString(image.edges.at(edge)));
    }
    painter.restore();
}

QSizeF trueSize(const Image& image) {
    return {static_cast<double>(image.width), image.height * image.pixelAspect};
}

QString describe(const WindowSetting& window) {
    const int decimals = window.width >= 16 ? 0 : 3;
    return Displays::tr("W %1  L %2")
        .arg(formatNumber(window.width, decimals), formatNumber(window.level, decimals));
}

QList<Preset> presets() {
    return {{Displays::tr("Soft tissue"), {400, 40}}, {Displays::tr("Lung"), {1500, -600}},
            {Displays::tr("Bone"), {2500, 480}},      {Displays::tr("Brain"), {80, 40}},
            {Displays::tr("Liver"), {150, 90}},       {Displays::tr("Subdural"), {215, 75}}};
}

} // namespace cebag::ui
