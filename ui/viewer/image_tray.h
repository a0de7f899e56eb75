#pragma once

#include "ui/widgets/thumbnails.h"

#include <QWidget>

class QLabel;
class QPushButton;

namespace cebag::ui {

/// Images gathered for one question, such as a frontal and a lateral view. Hidden while empty.
class ImageTray : public QWidget {
    Q_OBJECT

public:
    static constexpr std::size_t capacity = 6;

    ImageTray();

    /// Adds the image, or takes it out if it is there.
    void toggle(const Source& image);
    void clear() { setImages({}); }
    /// Said beside the images; empty for nothing.
    void setWarning(const QString& warning);
    const Sources& images() const { return images_; }

Q_SIGNALS:
    void changed();
    void askWanted(const cebag::Sources& images);

private:
    void setImages(Sources images);
    void showThumbnails();

    Sources images_;
    Thumbnails thumbnails_;
    std::vector<QPushButton*> slots_;
    QLabel* hint_;
    QPushButton* ask_;
};

} // namespace cebag::ui
