#pragma once

#include "core/domain/error.h"
#include "core/domain/recent.h"
#include "core/imaging/image_cache.h"

#include <QObject>
#include <QThreadPool>

#include <memory>
#include <vector>

namespace cebag::ui {

/// An image and then copies of it, each half the size of the one before. Drawing from the nearest
/// keeps fine lines from aliasing, and makes a change of window cost what the screen holds.
using Pyramid = std::vector<std::shared_ptr<const Image>>;

/// Slow for a large image, so not for the UI thread.
Pyramid pyramidOf(std::shared_ptr<const Image> image);

/// Decodes images ahead of the viewer, and keeps the recent ones within a budget of memory.
class Pyramids : public QObject {
    Q_OBJECT

public:
    explicit Pyramids(std::shared_ptr<ImageCache> images);

    /// Empty unless it is ready.
    Pyramid find(const Source& source);

    /// Replaces the wish list, the most urgent first. It is followed only as far as memory allows.
    void want(Sources sources);

Q_SIGNALS:
    void decoded(const cebag::Source& source, const cebag::Result<cebag::ui::Pyramid>& pyramid);

private:
    void decodeNext();

    std::shared_ptr<ImageCache> images_;
    Recent<Source, Pyramid> kept_;
    Sources wanted_;
    std::size_t next_ = 0;
    std::size_t wantedBytes_ = 0; ///< Of those before next_.
    Sources decoding_;
    QThreadPool pool_;
};

} // namespace cebag::ui
