#include "ui/widgets/thumbnails.h"

#include "core/imaging/raster.h"
#include "ui/figures/convert.h"
#include "ui/session/background.h"

#include <QPainter>

namespace cebag::ui {

namespace {

constexpr int density = 2;
constexpr std::size_t kept = 600;
/// More than a screen's worth; what was scrolled past long ago is not worth making.
constexpr std::size_t queued = 64;

} // namespace

Thumbnails::Thumbnails() : blank_(side * density, side * density), made_(kept) {
    blank_.fill(Qt::black);
    blank_.setDevicePixelRatio(density);
    pool_.setThreadPriority(QThread::LowPriority);
}

QIcon Thumbnails::of(const Source& source) {
    if (const std::optional<QIcon> made = made_.find(source)) {
        return *made;
    }
    if (source != making_) {
        std::erase(wanted_, source);
        wanted_.push_back(source);
        if (wanted_.size() > queued) {
            wanted_.erase(wanted_.begin());
        }
        makeNext();
    }
    return blank_;
}

void Thumbnails::makeNext() {
    if (making_ || wanted_.empty()) {
        return;
    }
    making_ = wanted_.back();
    wanted_.pop_back();
    const auto make = [source = making_] {
        const Image small = shrunk(readImage(*source), side * density);
        return qImage(renderSquare(small));
    };
    const auto keep = [this](const Result<QImage>& image) {
        QPixmap square = blank_;
        if (image.ok()) {
            QRectF area({}, QSizeF(image.value().size()).scaled(side, side, Qt::KeepAspectRatio));
            area.moveCenter({side / 2.0, side / 2.0});
            QPainter(&square).drawImage(area, image.value());
        }
        QIcon untinted(square);
        untinted.addPixmap(square, QIcon::Selected);
        made_.add(std::exchange(making_, nullptr), untinted, 1);
        Q_EMIT ready();
        makeNext();
    };
    inBackground(this, make, keep, &pool_);
}

} // namespace cebag::ui
