#include "ui/shell/mask_dialog.h"

#include "ui/widgets/dialogs.h"
#include "ui/widgets/labels.h"

#include <QBoxLayout>
#include <QMouseEvent>
#include <QPainter>
#include <QPushButton>

namespace cebag::ui {

class MaskCanvas : public QWidget {
public:
    explicit MaskCanvas(QImage image) : image_(std::move(image)) {
        setAccessibleName(MaskDialog::tr("Image to export"));
        setCursor(Qt::CrossCursor);
        setMinimumSize(320, 320);
    }

    QImage masked() const {
        QImage result = image_;
        QPainter painter(&result);
        for (const QRectF& mask : masks_) {
            painter.fillRect(mask.normalized().toAlignedRect(), Qt::black);
        }
        return result;
    }

    void undo() {
        if (!masks_.isEmpty()) {
            masks_.removeLast();
            update();
        }
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter painter(this);
        painter.setRenderHint(QPainter::SmoothPixmapTransform);
        painter.setTransform(toWidget());
        painter.setClipRect(image_.rect());
        painter.drawImage(0, 0, image_);
        painter.setPen(QPen(QColor(0xffd75e), 0));
        painter.setBrush(Qt::black);
        painter.drawRects(masks_);
    }

    void mousePressEvent(QMouseEvent* event) override {
        masks_.append({toWidget().inverted().map(event->position()), QSizeF(0, 0)});
    }

    void mouseMoveEvent(QMouseEvent* event) override {
        if (!masks_.isEmpty()) {
            masks_.back().setBottomRight(toWidget().inverted().map(event->position()));
            update();
        }
    }

    void mouseReleaseEvent(QMouseEvent* event) override {
        mouseMoveEvent(event);
        masks_.removeIf([](const QRectF& mask) { return mask.normalized().isEmpty(); });
    }

private:
    QTransform toWidget() const {
        const QSizeF fitted = QSizeF(image_.size()).scaled(size(), Qt::KeepAspectRatio);
        const double scale = fitted.width() / image_.width();
        return {
            scale, 0, 0, scale, (width() - fitted.width()) / 2, (height() - fitted.height()) / 2};
    }

    QImage image_;
    QList<QRectF> masks_; ///< In the image's pixels.
};

MaskDialog::MaskDialog(const QImage& image, QWidget* parent)
    : QDialog(parent), canvas_(new MaskCanvas(image)) {
    setWindowTitle(tr("Check the image before exporting"));
    QDialogButtonBox* buttons = buttonsFor(this, QDialogButtonBox::Cancel);
    QPushButton* undo = buttons->addButton(tr("&Undo a mask"), QDialogButtonBox::ResetRole);
    QPushButton* leaveOut =
        buttons->addButton(tr("&Leave the image out"), QDialogButtonBox::ActionRole);
    QPushButton* proceed =
        buttons->addButton(tr("&Export with this image"), QDialogButtonBox::AcceptRole);
    auto* layout = new QVBoxLayout(this);
    layout->addWidget(
        plainLabel(tr("Names, dates and numbers are sometimes burned into the pixels. Drag over "
                      "anything that could identify the patient to black it out.")));
    layout->addWidget(canvas_, 1);
    layout->addWidget(buttons);
    proceed->setDefault(true);

    connect(undo, &QPushButton::clicked, canvas_, [this] { canvas_->undo(); });
    connect(leaveOut, &QPushButton::clicked, this, [this] {
        leftOut_ = true;
        accept();
    });
    resize(QSize(760, 820).boundedTo(parent->size() * 0.92));
}

QImage MaskDialog::image() const {
    return leftOut_ ? QImage() : canvas_->masked();
}

} // namespace cebag::ui
