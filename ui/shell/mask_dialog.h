#pragma once

#include <QDialog>
#include <QImage>

namespace cebag::ui {

class MaskCanvas;

/// Shows the pixels that are about to be exported, and lets the user black out burned-in text.
class MaskDialog : public QDialog {
    Q_OBJECT

public:
    MaskDialog(const QImage& image, QWidget* parent);

    /// With the masked pixels overwritten, not covered; null if the user leaves the image out.
    QImage image() const;

private:
    MaskCanvas* canvas_;
    bool leftOut_ = false;
};

} // namespace cebag::ui
