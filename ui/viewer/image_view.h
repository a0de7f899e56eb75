#pragma once

#include "ui/viewer/display.h"
#include "ui/viewer/marks.h"
#include "ui/viewer/pyramids.h"

#include <QWidget>

namespace cebag::ui {

/// Shows an image with a radiology viewer's habits: left drag for window and level, middle drag to
/// pan, right drag or Ctrl+wheel to zoom, the wheel for slices.
class ImageView : public QWidget {
    Q_OBJECT

public:
    ImageView();

    /// Window, zoom and pan stay as they are, as they should along a series.
    void setImage(Pyramid pyramid);
    /// Shows a message instead of an image.
    void setMessage(const QString& message);
    /// Lines of text for the top corners.
    void setCaptions(const QString& left, const QString& right);
    void setMarks(QList<Mark> marks);
    /// Whether a left drag draws a region, in place of setting the window.
    void setDrawsRegions(bool on);

    /// Null while a message is shown.
    std::shared_ptr<const Image> image() const;
    const QString& message() const { return message_; }
    const Display& display() const { return display_; }
    /// The chosen window, or else the own one of the image, which must be there.
    WindowSetting windowOnShow() const;
    /// The place and value of the pixel under the pointer; empty if there is none.
    QString probe() const;

    void reset();
    void invert();
    void setWindow(const std::optional<WindowSetting>& window);
    void zoomBy(double factor);

    QSize minimumSizeHint() const override { return {220, 220}; }

Q_SIGNALS:
    void displayChanged();
    void stepWanted(int slices);
    void regionDrawn(const cebag::Region& region);

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void leaveEvent(QEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;

private:
    void describeForReaders();
    const QImage& rendering(const QSizeF& size);
    QRectF placement() const;
    void setDisplay(const Display& display);
    void zoomAbout(const QPointF& point, double factor);
    void dragWindow(const QPointF& by);
    Region regionTo(const QPointF& corner) const;
    void paintOverlay(QPainter& painter) const;

    Pyramid pyramid_;
    QString message_;
    QString leftCaption_;
    QString rightCaption_;
    QList<Mark> marks_;
    bool drawsRegions_ = false;
    std::optional<Region> drawing_;
    Display display_;
    WindowSetting dragged_; ///< Before rounding.
    double zoom_ = 1;       ///< Relative to fitting the widget.
    QPointF pan_;
    QPointF pressedAt_;
    std::optional<QPointF> pointer_;
    int wheelTurn_ = 0; ///< What a touchpad has turned towards the next slice.
    QImage rendered_;   ///< Null when it is out of date.
};

} // namespace cebag::ui
