#include "ui/viewer/image_view.h"

#include "ui/figures/convert.h"

#include <QMouseEvent>
#include <QPainter>

#include <algorithm>
#include <cmath>

namespace cebag::ui {

ImageView::ImageView() {
    setAccessibleName(tr("Image"));
    setFocusPolicy(Qt::StrongFocus);
    setContextMenuPolicy(Qt::PreventContextMenu);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
    setAttribute(Qt::WA_OpaquePaintEvent);
    setMouseTracking(true);
}

void ImageView::setImage(Pyramid pyramid) {
    pyramid_ = std::move(pyramid);
    message_.clear();
    describeForReaders();
    rendered_ = {};
    update();
}

void ImageView::setMessage(const QString& message) {
    setImage({});
    message_ = message;
    describeForReaders();
}

void ImageView::setCaptions(const QString& left, const QString& right) {
    leftCaption_ = left;
    rightCaption_ = right;
    describeForReaders();
    update();
}

void ImageView::setMarks(QList<Mark> marks) {
    marks_ = std::move(marks);
    update();
}

void ImageView::setDrawsRegions(bool on) {
    drawsRegions_ = on;
    drawing_ = on ? drawing_ : std::nullopt;
    setCursor(on ? Qt::CrossCursor : Qt::ArrowCursor);
}

void ImageView::describeForReaders() {
    setAccessibleDescription(
        QStringList{leftCaption_, rightCaption_, message_}.join('\n').trimmed());
}

std::shared_ptr<const Image> ImageView::image() const {
    return pyramid_.empty() ? nullptr : pyramid_.front();
}

void ImageView::setDisplay(const Display& display) {
    if (std::exchange(display_, display) != display) {
        rendered_ = {};
        update();
        Q_EMIT displayChanged();
    }
}

void ImageView::reset() {
    zoom_ = 1;
    pan_ = {};
    setDisplay({});
    update();
}

void ImageView::invert() {
    setDisplay({display_.window, !display_.inverted});
}

void ImageView::setWindow(const std::optional<WindowSetting>& window) {
    setDisplay({window, display_.inverted});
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

WindowSetting ImageView::windowOnShow() const {
    return display_.window.value_or(WindowSetting{image()->window.width, image()->window.level});
}

void ImageView::dragWindow(const QPointF& by) {
    // In proportion to the width, so that a brain window is as easy to set as a bone window.
    const double own = image()->window.width > 0 ? image()->window.width : 1;
    const double perPixel = std::max(dragged_.width, own / 20) / 300;
    dragged_ = {std::max(dragged_.width + by.x() * perPixel, std::min(2.0, own / 100)),
                dragged_.level + by.y() * perPixel};
    // What is shown, and may be given to the model, is exactly the numbers in the corner.
    const double steps = dragged_.width >= 16 ? 1 : 1000;
    const WindowSetting rounded{std::round(dragged_.width * steps) / steps,
                                std::round(dragged_.level * steps) / steps};
    setWindow(dragged_.width >= 0.1 ? rounded : dragged_);
}

const QImage& ImageView::rendering(const QSizeF& size) {
    const Image* level = pyramid_.front().get();
    for (const auto& smaller : pyramid_) {
        if (smaller->width >= size.width() && smaller->height >= size.height()) {
            level = smaller.get();
        }
    }
    if (rendered_.size() != QSize(level->width, level->height)) {
        // The one format that Qt scales without converting it at every paint.
        rendered_ = displayed(*level, display_).convertToFormat(QImage::Format_RGB32);
    }
    return rendered_;
}

QRectF ImageView::placement() const {
    QRectF area({}, trueSize(*image()).scaled(size(), Qt::KeepAspectRatio) * zoom_);
    area.moveCenter(QRectF(rect()).center() + pan_);
    return area;
}

/// From where the button was pressed, and within the image.
Region ImageView::regionTo(const QPointF& corner) const {
    const QRectF whole = placement();
    const QRectF part =
        (QRectF(pressedAt_, corner).normalized() & whole).translated(-whole.topLeft());
    return {part.left() / whole.width(), part.top() / whole.height(), part.right() / whole.width(),
            part.bottom() / whole.height()};
}

QString ImageView::probe() const {
    if (!image() || !pointer_) {
        return {};
    }
    const Image& shown = *image();
    const QRectF area = placement();
    const int x = qFloor((pointer_->x() - area.left()) / area.width() * shown.width);
    const int y = qFloor((pointer_->y() - area.top()) / area.height() * shown.height);
    if (!QRect(0, 0, shown.width, shown.height).contains(x, y)) {
        return {};
    }
    QStringList values;
    for (int channel = 0; channel < shown.channels; ++channel) {
        values << QString::number(valueAt(shown, x, y, channel), 'g', 7).replace('-', u'−');
    }
    const QString unit = shown.channels == 3 ? tr("RGB") : qString(shown.unit);
    return tr("%1 at x %2, y %3")
        .arg((values.join(", ") + ' ' + unit).trimmed(), QString::number(x), QString::number(y));
}

void ImageView::paintOverlay(QPainter& painter) const {
    // The middle of each edge is kept for the orientation, and the other half for its caption.
    const bool alone =
        rightCaption_.isEmpty() && (!image() || (image()->edges[1].empty() && !image()->morePages));
    const auto write = [&](Qt::Alignment where, const QString& text) {
        const int room = alone && where.testFlag(Qt::AlignTop) ? width() - 16 : width() / 2 - 28;
        QStringList lines = text.split('\n', Qt::SkipEmptyParts);
        for (QString& line : lines) {
            line = painter.fontMetrics().elidedText(line, Qt::ElideMiddle, room);
        }
        paintOverImage(painter, rect(), where, lines.join('\n'));
    };
    write(Qt::AlignLeft | Qt::AlignTop, leftCaption_);
    if (!image()) {
        write(Qt::AlignRight | Qt::AlignTop, rightCaption_);
        return;
    }
    const Image& shown = *image();
    write(Qt::AlignRight | Qt::AlignTop,
          rightCaption_ + '\n' + (shown.morePages ? tr("First page only") : ""));
    write(Qt::AlignLeft | Qt::AlignBottom,
          probe() + '\n' + describe(windowOnShow()) + (display_.inverted ? tr(", inverted") : ""));
    write(Qt::AlignRight | Qt::AlignBottom,
          tr("%1 × %2, zoom %3%")
              .arg(shown.width)
              .arg(shown.height)
              .arg(qRound(100 * placement().width() * devicePixelRatio() / shown.width)));
    paintEdges(painter, rect(), shown);
}

void ImageView::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.fillRect(rect(), Qt::black);
    painter.setPen(QColor(0xd8dadd));
    if (image()) {
        const QRectF area = placement();
        painter.setRenderHint(QPainter::SmoothPixmapTransform);
        painter.drawImage(area, rendering(area.size() * devicePixelRatio()));
        paintMarks(painter, area,
                   drawing_ ? QList<Mark>{{*drawing_, Qt::transparent, {}, true}} : marks_);
    } else {
        QTextOption centred(Qt::AlignCenter);
        centred.setWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
        painter.drawText(rect().adjusted(24, 24, -24, -24), message_, centred);
    }
    paintOverlay(painter);
    if (hasFocus()) {
        painter.setPen(QPen(palette().highlight(), 2));
        painter.drawRect(rect().adjusted(1, 1, -1, -1));
    }
}

void ImageView::mousePressEvent(QMouseEvent* event) {
    pressedAt_ = event->position();
    pointer_ = pressedAt_;
    if (image()) {
        dragged_ = windowOnShow();
    }
}

void ImageView::mouseMoveEvent(QMouseEvent* event) {
    const QPointF by =
        event->position() - std::exchange(pointer_, event->position()).value_or(event->position());
    if (!image()) {
        return;
    }
    const bool left = event->buttons().testFlag(Qt::LeftButton);
    // Shift stands in for the middle button, which a touchpad lacks.
    if (event->buttons().testFlag(Qt::MiddleButton) ||
        (left && event->modifiers().testFlag(Qt::ShiftModifier))) {
        pan_ += by;
    } else if (left && drawsRegions_) {
        drawing_ = regionTo(event->position());
    } else if (left) {
        dragWindow(by);
    } else if (event->buttons().testFlag(Qt::RightButton)) {
        zoomAbout(pressedAt_, std::exp(-by.y() / 150));
    }
    update();
}

void ImageView::mouseReleaseEvent(QMouseEvent* /*event*/) {
    const std::optional<Region> drawn = std::exchange(drawing_, std::nullopt);
    if (drawn && drawn->right > drawn->left && drawn->bottom > drawn->top) {
        Q_EMIT regionDrawn(*drawn);
    }
    update();
}

void ImageView::leaveEvent(QEvent* /*event*/) {
    pointer_.reset();
    update();
}

void ImageView::wheelEvent(QWheelEvent* event) {
    if (event->modifiers().testFlag(Qt::ControlModifier)) {
        zoomAbout(event->position(), std::exp(event->angleDelta().y() / 600.0));
        return;
    }
    wheelTurn_ += event->angleDelta().y();
    if (const int notches = wheelTurn_ / QWheelEvent::DefaultDeltasPerStep; notches != 0) {
        wheelTurn_ %= QWheelEvent::DefaultDeltasPerStep;
        Q_EMIT stepWanted(-notches);
    }
}

} // namespace cebag::ui
