#pragma once

#include "core/files/file.h"
#include "core/imaging/dicom/geometry.h"
#include "core/imaging/study.h"

#include <variant>

namespace cebag::dicom {

/// What may tell apart the sweeps of a series that covers the same place several times: the time
/// point, the echo's number and time, the diffusion weighting and the acquisition.
using Sweep = std::array<double, 5>;

/// What the index keeps of one file.
struct Instance {
    struct Frame {
        Source image;
        std::optional<Plane> plane;
        Sweep sweep{};
    };

    Series series; ///< Without slices.
    std::string studyTime;
    std::string uid;
    std::optional<int> number;
    bool localiser = false;
    std::vector<Frame> frames;
};

/// Reads a file's header.
std::variant<Instance, SkippedFile> examine(const File& file);

/// For an error whose cause starts with the path.
SkippedFile skippedFor(const std::filesystem::path& path, const Error& error);

} // namespace cebag::dicom
