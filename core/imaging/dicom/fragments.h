#pragma once

#include "core/imaging/dicom/pixel_format.h"

namespace cebag::dicom {

/// Where each frame lies in encapsulated pixel data.
class Fragments {
public:
    /// Reads the head of each fragment. Throws a Flaw unless all the frames are there.
    Fragments(Contents& contents, std::uintmax_t offset, int frames);

    std::string read(int frame) const;

private:
    struct Fragment {
        std::uintmax_t offset;
        std::uint32_t size;
    };

    Contents* contents_;
    std::vector<std::vector<Fragment>> frames_;
};

} // namespace cebag::dicom
