#include "ui/widgets/image_view.h"

#include "ui/figures/convert.h"

#include <QMouseEvent>
#include <QPainter>

#include <algorithm>
#include <cmath>

namespace cebag::ui {

namespace {

int longSide(const Image& image) {
    return std::max(image.width, image.height);
}

} // namespace

Pyramid pyramidOf(std::shared_ptr<const Image> image) {
    Pyramid pyramid{std::move(image)};
    while (longSide(*pyramid.back()) > 400) {
        pyramid.push_back(
            std::make_shared<const Image>(shrunk(*pyramid.back(), longSide(*pyramid.back()) / 2)));
    }
    return pyramid;
}

ImageView::ImageView() {
    setAccessibleName(tr("Image"));
    setFocusPolicy(Qt::StrongFocus);
    setContextMenuPolicy(Qt::PreventContextMenu);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
}

void ImageView::setImage(Pyramid pyramid) {
    pyramid_ = std::move(pyramid);
    message_.clear();
    reset();
}

void ImageView::setMessage(const QString& message) {
    pyramid_.clear();
    message_ = message;
    reset();
}

std::shared_ptr<const Image> ImageView::image() const {
    return pyramid_.empty() ? nullptr : pyramid_.front();
}

bool ImageView::isAdjusted() const {
    return image() && (inverted_ || window_ != image()->window);
}

void ImageView::reset() {
    window_ = image() ? image()->window : Window();
    inverted_ = false;
    zoom_ = 1;
    pan_ = {};
    rendered_ = {};
    update();
}

void ImageView::invert() {
    inverted_ = !inverted_;
    rendered_ = {};
    update();
}

void ImageView::zoomBy(double factor) {
    zoomAbout(QRectF(rect()).center(), factor);
}

void ImageView::zoomAbout(const QPointF& point, double factor) {
    const double zoom = std::clamp(zoom_ * factor, 0.25, 64.0);
    const QPointF fixed = point - QRectF(rect()).center();
    pan_ = fixed + (pan_ - fixed) * (zoom / zoom_);
    zoom_ = zoom;
    update();
}

void ImageView::dragWindow(const QPointF& by) {
    // A drag across a typical viewer covers the image's own range once, whatever its depth.
    const double perPixel = (image()->window.high - image()->window.low) / 512;
    const double width = std::max(window_.high - window_.low + by.x() * perPixel, 2 * perPixel);
    const double level = (window_.low + window_.high) / 2 + by.y() * perPixel;
    window_ = {level - width / 2, level + width / 2};
    rendered_ = {};
}

QImage ImageView::rendering(double side) {
    const Image* level = image().get();
    for (const auto& smaller : pyramid_) {
        if (longSide(*smaller) >= side) {
            level = smaller.get();
        }
    }
    if (level && rendered_.size() != QSize(level->width, level->height)) {
        rendered_ = qImage(cebag::render(*level, window_));
        if (inverted_) {
            rendered_.invertPixels();
        }
    }
    return rendered_;
}

QRectF ImageView::placement() const {
    QRectF area({}, QSizeF(image()->width, image()->height).scaled(size(), Qt::KeepAspectRatio) *
                        zoom_);
    area.moveCenter(QRectF(rect()).center() + pan_);
    return area;
}

void ImageView::paintOverlay(QPainter& painter) const {
    const auto corner = [&](Qt::Alignment where, const QString& text) {
        const QRect box =
            painter.boundingRect(rect().adjusted(8, 6, -8, -6), static_cast<int>(where), text);
        painter.fillRect(box.adjusted(-4, -2, 4, 2), QColor(0, 0, 0, 150));
        painter.drawText(box, static_cast<int>(where), text);
    };
    const Image& shown = *image();
    const double range = shown.window.high - shown.window.low;
    const int decimals = range >= 100 ? 0 : 3;
    corner(Qt::AlignLeft | Qt::AlignBottom,
           tr("W %1  L %2")
               .arg(formatNumber(window_.high - window_.low, decimals),
                    formatNumber((window_.low + window_.high) / 2, decimals)));
    corner(Qt::AlignRight | Qt::AlignBottom,
           tr("%1 × %2, zoom %3%")
               .arg(shown.width)
               .arg(shown.height)
               .arg(qRound(100 * placement().width() * devicePixelRatio() / shown.width)));
    if (isAdjusted()) {
        corner(Qt::AlignLeft | Qt::AlignTop, tr("Adjusted for display only. Space resets."));
    }
    if (shown.morePages) {
        corner(Qt::AlignRight | Qt::AlignTop, tr("First page only"));
    }
}

void ImageView::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.fillRect(rect(), Qt::black);
    painter.setPen(QColor(0xd8dadd));
    if (image()) {
        const QRectF area = placement();
        painter.setRenderHint(QPainter::SmoothPixmapTransform);
        painter.drawImage(area,
                          rendering(std::max(area.width(), area.height()) * devicePixelRatio()));
        paintOverlay(painter);
    } else {
        QTextOption centred(Qt::AlignCenter);
        centred.setWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
        painter.drawText(rect().adjusted(24, 24, -24, -24), message_, centred);
    }
    if (hasFocus()) {
        painter.setPen(QPen(palette().highlight(), 2));
        painter.drawRect(rect().adjusted(1, 1, -1, -1));
    }
}

void ImageView::mousePressEvent(QMouseEvent* event) {
    pressedAt_ = event->position();
    lastAt_ = pressedAt_;
}

void ImageView::mouseMoveEvent(QMouseEvent* event) {
    const QPointF by = event->position() - std::exchange(lastAt_, event->position());
    if (!image()) {
        return;
    }
    const bool left = event->buttons().testFlag(Qt::LeftButton);
    // Shift stands in for the middle button, which a touchpad lacks.
    if (event->buttons().testFlag(Qt::MiddleButton) ||
        (left && event->modifiers().testFlag(Qt::ShiftModifier))) {
        pan_ += by;
    } else if (left) {
        dragWindow(by);
    } else if (event->buttons().testFlag(Qt::RightButton)) {
        zoomAbout(pressedAt_, std::exp(-by.y() / 150));
    }
    update();
}

void ImageView::wheelEvent(QWheelEvent* event) {
    if (event->modifiers().testFlag(Qt::ControlModifier)) {
        zoomAbout(event->position(), std::exp(event->angleDelta().y() / 600.0));
    }
}

} // namespace cebag::ui
