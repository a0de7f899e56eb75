#pragma once

#include "core/imaging/dicom/frames.h"
#include "core/imaging/dicom/functional_groups.h"
#include "core/imaging/image.h"

/// From stored values to an image's samples and window.
namespace cebag::dicom {

/// One frame, with all that is known of how to show it.
Image imageOfFrame(const DicomFile& file, const Frames& frames, int frame);

/// Rescales, and chooses the window. The inversion is left to whoever renders it.
Image greyImage(const cv::Mat& stored, const FunctionalGroups& groups, int frame);

/// In red, green and blue.
Image colourImage(const StoredFrame& stored, const PixelFormat& format, const Item& dataSet);

} // namespace cebag::dicom
