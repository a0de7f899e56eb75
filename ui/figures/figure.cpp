#include "ui/figures/figure.h"

#include "core/domain/error.h"

#include <QBuffer>
#include <QImage>
#include <QPainter>
#include <QPdfWriter>
#include <QRegularExpression>
#include <QSvgGenerator>

#include <format>

namespace cebag::ui {

namespace {

QImage blankImage(const QSizeF& size) {
    constexpr double mostPixels = 250e6;
    QImage image;
    if (size.width() * size.height() <= mostPixels) {
        image = QImage(size.toSize(), QImage::Format_RGB32);
    }
    if (image.isNull()) {
        throw Error(std::format("A PNG of {:.0f} by {:.0f} pixels cannot be made.", size.width(),
                                size.height()),
                    "Choose another size or resolution, or export SVG or PDF.");
    }
    image.fill(Qt::white);
    return image;
}

void paintOn(QPaintDevice& device, const Figure& figure, double scale) {
    QPainter painter(&device);
    painter.setRenderHints(QPainter::Antialiasing | QPainter::SmoothPixmapTransform |
                           QPainter::LosslessImageRendering);
    painter.scale(scale, scale);
    painter.fillRect(QRectF({}, figure.size), Qt::white);
    figure.paint(painter);
}

} // namespace

QByteArray encode(const Figure& figure, FigureFormat format, int dotsPerInch) {
    QBuffer buffer;
    buffer.open(QIODevice::WriteOnly);
    if (format == FigureFormat::Png) {
        const double scale = static_cast<double>(dotsPerInch) / pixelsPerInch;
        QImage image = blankImage(figure.size * scale);
        paintOn(image, figure, scale);
        const int pixelsPerMetre = qRound(dotsPerInch / 0.0254);
        image.setDotsPerMeterX(pixelsPerMetre);
        image.setDotsPerMeterY(pixelsPerMetre);
        image.save(&buffer, "PNG");
    } else if (format == FigureFormat::Svg) {
        QSvgGenerator svg;
        svg.setOutputDevice(&buffer);
        svg.setTitle(figure.title);
        svg.setResolution(pixelsPerInch);
        svg.setSize(figure.size.toSize());
        svg.setViewBox(QRectF({}, figure.size));
        paintOn(svg, figure, 1);
        // A reader that lacks the font would otherwise take one with serifs.
        static const QRegularExpression family(R"((font-family="[^"]*))");
        return QString::fromUtf8(buffer.data()).replace(family, "\\1, sans-serif").toUtf8();
    } else {
        QPdfWriter pdf(&buffer);
        pdf.setTitle(figure.title);
        pdf.setResolution(pixelsPerInch);
        pdf.setPageSize(
            QPageSize(figure.size / pixelsPerInch, QPageSize::Inch, {}, QPageSize::ExactMatch));
        pdf.setPageMargins({});
        paintOn(pdf, figure, 1);
    }
    return buffer.data();
}

} // namespace cebag::ui
