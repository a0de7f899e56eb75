#pragma once

#include "core/imaging/dicom/codecs.h"
#include "core/imaging/dicom/fragments.h"

#include <opencv2/core.hpp>

namespace cebag::dicom {

/// A frame's stored values: interleaved, with no rescale, table or conversion of colours.
struct StoredFrame {
    cv::Mat values;
    Colours colours;
};

/// Decodes a file's frames one by one, reading only the bytes of each.
class Frames {
public:
    /// Throws a Flaw unless the file is an image that has all its frames.
    explicit Frames(const DicomFile& file);

    const PixelFormat& format() const { return format_; }
    /// `frame` must be one that the file has.
    StoredFrame read(int frame) const;

private:
    Frame decode(int frame) const;
    Frame readNative(int frame) const;

    const DicomFile* file_;
    PixelFormat format_;
    DicomFile::Pixels pixels_;
    std::optional<Fragments> fragments_;
};

} // namespace cebag::dicom
