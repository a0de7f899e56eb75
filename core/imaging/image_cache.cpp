#include "core/imaging/image_cache.h"

#include "core/imaging/raster.h"

namespace cebag {

std::shared_ptr<const Image> ImageCache::get(const std::shared_ptr<const ImageSource>& source) {
    std::shared_ptr<Slot> slot;
    {
        const std::scoped_lock lock(mutex_);
        slot = slots_.find(source).value_or(nullptr);
        if (!slot) {
            slot = std::make_shared<Slot>();
            slots_.add(source, slot, 1);
        }
    }
    const std::scoped_lock lock(slot->decoding);
    if (!slot->image) {
        slot->image = std::make_shared<const Image>(readImage(*source));
    }
    return slot->image;
}

} // namespace cebag
