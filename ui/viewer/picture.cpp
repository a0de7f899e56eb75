#include "ui/viewer/picture.h"

#include <QPainter>

#include <cmath>

namespace cebag::ui {

Image modelsView(const Image& image, const ImageRecipe& recipe, const Protocol& protocol) {
    return mosaicOf(viewsOf(image, recipe, protocol));
}

QImage pictureOf(const std::vector<std::shared_ptr<const Image>>& images, const Display& display) {
    constexpr int printedPixels = 1300;
    const auto count = static_cast<int>(images.size());
    const int columns = qCeil(std::sqrt(count));
    QSizeF cell(1, 1);
    for (const auto& image : images) {
        cell = cell.expandedTo(trueSize(*image));
    }
    const int side = printedPixels / columns;
    const QSize tile = cell.scaled(side, side, Qt::KeepAspectRatio).toSize().expandedTo({1, 1});

    QImage picture(tile.width() * columns, tile.height() * ((count + columns - 1) / columns),
                   QImage::Format_RGB32);
    picture.fill(Qt::black);
    QPainter painter(&picture);
    painter.setRenderHint(QPainter::SmoothPixmapTransform);
    QFont font = painter.font();
    font.setPixelSize(printedPixels / 36);
    painter.setFont(font);
    for (int i = 0; i < count; ++i) {
        const Image& image = *images[static_cast<std::size_t>(i)];
        QRectF area({}, trueSize(image).scaled(tile, Qt::KeepAspectRatio));
        area.moveCenter(
            QRectF(QPoint(i % columns * tile.width(), i / columns * tile.height()), tile).center());
        painter.drawImage(area, displayed(shrunk(image, side), display));
        paintEdges(painter, area, image);
    }
    return picture;
}

} // namespace cebag::ui
