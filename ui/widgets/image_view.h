#pragma once

#include "core/imaging/image.h"

#include <QImage>
#include <QWidget>

#include <memory>
#include <vector>

namespace cebag::ui {

/// An image and then copies of it, each half the size of the one before. Drawing from the nearest
/// keeps fine lines from aliasing, and makes a change of window cost what the screen holds.
using Pyramid = std::vector<std::shared_ptr<const Image>>;

/// Slow for a large image, so not for the UI thread.
Pyramid pyramidOf(std::shared_ptr<const Image> image);

/// Shows an image with a radiology viewer's habits: left drag for window and level, middle drag to
/// pan, right drag or Ctrl+wheel to zoom. None of it reaches the model.
class ImageView : public QWidget {
    Q_OBJECT

public:
    ImageView();

    /// Shows it whole, through its own window.
    void setImage(Pyramid pyramid);
    /// Shows a message instead of an image.
    void setMessage(const QString& message);

    /// Null while a message is shown.
    std::shared_ptr<const Image> image() const;
    const QString& message() const { return message_; }
    /// Whether the window has been changed or the image inverted.
    bool isAdjusted() const;
    /// The whole image with those adjustments, at least `side` pixels long if it has that many.
    QImage rendering(double side);

    void reset();
    void invert();
    void zoomBy(double factor);

    QSize minimumSizeHint() const override { return {220, 220}; }

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;

private:
    QRectF placement() const;
    void zoomAbout(const QPointF& point, double factor);
    void dragWindow(const QPointF& by);
    void paintOverlay(QPainter& painter) const;

    Pyramid pyramid_;
    QString message_;
    Window window_;
    bool inverted_ = false;
    double zoom_ = 1; ///< Relative to fitting the widget.
    QPointF pan_;
    QPointF pressedAt_;
    QPointF lastAt_;
    QImage rendered_; ///< The last result of rendering(); null when it is out of date.
};

} // namespace cebag::ui
