#pragma once

#include "core/domain/case.h"
#include "core/domain/recent.h"
#include "core/imaging/image.h"

#include <memory>
#include <mutex>

namespace cebag {

/// The last few decoded images, shared by the viewer and the model. Safe to use from any thread.
class ImageCache {
public:
    /// Decodes the image, or waits for the thread that is doing so. Throws as readImage() does; a
    /// failure is not kept, so a disc that is put back opens at the next try.
    std::shared_ptr<const Image> get(const std::shared_ptr<const ImageSource>& source);

private:
    struct Slot {
        std::mutex decoding;
        std::shared_ptr<const Image> image;
    };

    std::mutex mutex_;
    /// Each slot costs 1: its size is not known until it is filled.
    Recent<std::shared_ptr<const ImageSource>, std::shared_ptr<Slot>> slots_{6};
};

} // namespace cebag
