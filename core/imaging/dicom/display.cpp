#include "core/imaging/dicom/display.h"

#include "core/imaging/dicom/geometry.h"
#include "core/imaging/raster.h"

namespace cebag::dicom {

Image imageOfFrame(const DicomFile& file, const Frames& frames, int frame) {
    const StoredFrame stored = frames.read(frame);
    const FunctionalGroups groups(file.dataSet());
    Image image = stored.colours == Colours::Grey
                      ? greyImage(stored.values, groups, frame)
                      : colourImage(stored, frames.format(), file.dataSet());
    image.frames = frames.format().frames;
    image.edges = edgesOf(groups, frame);
    // Stretching to square pixels must not take the image past the limit.
    const double stretch =
        std::min(10.0, static_cast<double>(pixelLimit) / image.width / image.height);
    image.pixelAspect = std::clamp(pixelAspectOf(groups, frame), 1 / stretch, stretch);
    return image;
}

} // namespace cebag::dicom
