#include "ui/figures/figure.h"

#include <QBuffer>
#include <QImage>
#include <QPainter>
#include <QPdfWriter>
#include <QSvgGenerator>

namespace cebag::ui {

namespace {

constexpr int pixelsPerInch = 96;

void paintOn(QPaintDevice& device, const Figure& figure, double scale) {
    QPainter painter(&device);
    painter.setRenderHints(QPainter::Antialiasing | QPainter::SmoothPixmapTransform |
                           QPainter::LosslessImageRendering);
    painter.scale(scale, scale);
    painter.fillRect(QRect({}, figure.size), Qt::white);
    figure.paint(painter);
}

} // namespace

QByteArray encode(const Figure& figure, FigureFormat format) {
    QBuffer buffer;
    buffer.open(QIODevice::WriteOnly);
    if (format == FigureFormat::Png) {
        constexpr int scale = 2;
        QImage image(figure.size * scale, QImage::Format_RGB32);
        paintOn(image, figure, scale);
        const int pixelsPerMetre = qRound(scale * pixelsPerInch / 0.0254);
        image.setDotsPerMeterX(pixelsPerMetre);
        image.setDotsPerMeterY(pixelsPerMetre);
        image.save(&buffer, "PNG");
    } else if (format == FigureFormat::Svg) {
        QSvgGenerator svg;
        svg.setOutputDevice(&buffer);
        svg.setTitle(figure.title);
        svg.setResolution(pixelsPerInch);
        svg.setSize(figure.size);
        svg.setViewBox(QRect({}, figure.size));
        paintOn(svg, figure, 1);
    } else {
        QPdfWriter pdf(&buffer);
        pdf.setTitle(figure.title);
        pdf.setResolution(pixelsPerInch);
        pdf.setPageSize(QPageSize(QSizeF(figure.size) / pixelsPerInch, QPageSize::Inch, {},
                                  QPageSize::ExactMatch));
        pdf.setPageMargins({});
        paintOn(pdf, figure, 1);
    }
    return buffer.data();
}

} // namespace cebag::ui
