#include "ui/viewer/image_tray.h"

#include "ui/widgets/labels.h"

#include <QBoxLayout>
#include <QPushButton>

#include <algorithm>

namespace cebag::ui {

ImageTray::ImageTray() : hint_(plainLabel()), ask_(new QPushButton(tr("Ask about these"))) {
    hint_->setAccessibleName(tr("About the gathered images"));
    auto* pictures = new QHBoxLayout;
    pictures->setSpacing(2);
    for (std::size_t i = 0; i < capacity; ++i) {
        auto* slot = slots_.emplace_back(new QPushButton);
        slot->setFlat(true);
        slot->setIconSize({Thumbnails::side, Thumbnails::side});
        slot->setFixedSize(Thumbnails::side + 6, Thumbnails::side + 6);
        slot->setAccessibleName(tr("Take out image %1").arg(i + 1));
        slot->setToolTip(slot->accessibleName());
        connect(slot, &QPushButton::clicked, this, [this, i] { toggle(Source(images_.at(i))); });
        pictures->addWidget(slot);
    }
    pictures->addStretch();
    auto* empty = new QPushButton(tr("Clear"));
    auto* row = new QHBoxLayout;
    row->addWidget(ask_, 1);
    row->addWidget(empty);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(2);
    layout->addLayout(pictures);
    layout->addWidget(hint_);
    layout->addLayout(row);

    connect(&thumbnails_, &Thumbnails::ready, this, &ImageTray::showThumbnails);
    connect(empty, &QPushButton::clicked, this, &ImageTray::clear);
    connect(ask_, &QPushButton::clicked, this, [this] {
        const Sources gathered = images_;
        setImages({});
        Q_EMIT askWanted(gathered);
    });
    setImages({});
}

void ImageTray::toggle(const Source& image) {
    Sources images = images_;
    if (std::erase_if(images, [&](const Source& other) { return sameFrame(other, image); }) == 0) {
        if (images.size() == capacity) {
            setWarning(tr("A question takes at most %1 images.").arg(capacity));
            return;
        }
        images.push_back(image);
    }
    setImages(std::move(images));
}

void ImageTray::setWarning(const QString& warning) {
    QFont weight = font();
    weight.setBold(!warning.isEmpty());
    hint_->setFont(weight);
    const QString plain = images_.size() < 2 ? tr("Now gather another image.")
                                             : tr("The model gets them in this order.");
    hint_->setText(warning.isEmpty() ? plain : warning);
}

void ImageTray::setImages(Sources images) {
    images_ = std::move(images);
    setVisible(!images_.empty());
    ask_->setEnabled(images_.size() > 1);
    setWarning({});
    showThumbnails();
    Q_EMIT changed();
}

void ImageTray::showThumbnails() {
    for (std::size_t i = 0; i < capacity; ++i) {
        slots_[i]->setVisible(i < images_.size());
        slots_[i]->setIcon(i < images_.size() ? thumbnails_.of(images_[i]) : QIcon());
    }
}

} // namespace cebag::ui
