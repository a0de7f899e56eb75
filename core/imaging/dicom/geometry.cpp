#include "core/imaging/dicom/geometry.h"

#include <cmath>
#include <numeric>

namespace cebag::dicom {

namespace {

/// In pairs of opposites, the negative end of each axis first.
constexpr std::string_view edgeLetters = "RLAPFH";

struct Axes {
    Vector right;
    Vector down;
    Vector normal;
};

std::optional<Axes> axesOf(const FunctionalGroups& groups, int frame) {
    const std::vector<double> cosines =
        groups.find(frame, DCM_PlaneOrientationSequence)[DCM_ImageOrientationPatient].numbers();
    if (cosines.size() != 6) {
        return std::nullopt;
    }
    const Vector a{cosines[0], cosines[1], cosines[2]};
    const Vector b{cosines[3], cosines[4], cosines[5]};
    const Vector cross{a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2],
                       a[0] * b[1] - a[1] * b[0]};
    const double length = std::sqrt(dot(cross, cross));
    if (std::abs(length - 1) < 0.1) {
        return Axes{a, b, {cross[0] / length, cross[1] / length, cross[2] / length}};
    }
    return std::nullopt;
}

/// The main direction first. One within about 15 degrees of an axis gets a single letter.
std::string lettersOf(const Vector& direction) {
    std::array<std::size_t, 3> axes{0, 1, 2};
    std::ranges::stable_sort(axes, std::greater(),
                             [&](std::size_t axis) { return std::abs(direction[axis]); });
    std::string text;
    for (const std::size_t axis : axes) {
        if (std::abs(direction[axis]) > 0.25) {
            text += edgeLetters[2 * axis + (direction[axis] > 0 ? 1 : 0)];
        }
    }
    return text;
}

std::array<std::string, 4> edgesFrom(const std::string& right, const std::string& bottom) {
    const auto opposite = [](std::string text) {
        for (char& letter : text) {
            letter = edgeLetters[edgeLetters.find(letter) ^ 1U];
        }
        return text;
    };
    return {opposite(right), opposite(bottom), right, bottom};
}

} // namespace

double dot(const Vector& a, const Vector& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

std::optional<Plane> planeOf(const FunctionalGroups& groups, int frame) {
    const std::optional<Axes> axes = axesOf(groups, frame);
    const std::vector<double> corner =
        groups.find(frame, DCM_PlanePositionSequence)[DCM_ImagePositionPatient].numbers();
    if (!axes || corner.size() != 3) {
        return std::nullopt;
    }
    // A dose grid gives only its first frame's position, and how far the others lie from it.
    const std::vector<double> offsets = groups.dataSet()[DCM_GridFrameOffsetVector].numbers();
    const double offset = frame < std::ssize(offsets) ? offsets[frame] - offsets[0] : 0;
    Plane plane{axes->normal};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        plane.corner[axis] = corner[axis] + offset * plane.normal[axis];
    }
    const auto isOnEarth = [](double millimetres) { return std::abs(millimetres) < 1e9; };
    return std::ranges::all_of(plane.corner, isOnEarth) ? std::optional(plane) : std::nullopt;
}

std::array<std::string, 4> edgesOf(const FunctionalGroups& groups, int frame) {
    const Item& dataSet = groups.dataSet();
    if (dataSet[DCM_AnatomicalOrientationType].text() == "QUADRUPED") {
        return {}; // The axes and the letters mean other things there.
    }
    if (const std::optional<Axes> axes = axesOf(groups, frame)) {
        return edgesFrom(lettersOf(axes->right), lettersOf(axes->down));
    }
    const std::vector<std::string_view> sides = valuesIn(
        groups.find(frame, DCM_PatientOrientationInFrameSequence)[DCM_PatientOrientation].text());
    const auto isDirection = [](std::string_view side) {
        return side.size() <= 3 && side.find_first_not_of(edgeLetters) == std::string_view::npos;
    };
    if (sides.size() != 2 || !std::ranges::all_of(sides, isDirection)) {
        return {};
    }
    return edgesFrom(std::string(sides[0]), std::string(sides[1]));
}

double pixelAspectOf(const FunctionalGroups& groups, int frame) {
    const Item& dataSet = groups.dataSet();
    for (const Element& sides :
         {groups.find(frame, DCM_PixelMeasuresSequence)[DCM_PixelSpacing],
          groups.find(frame, DCM_FramePixelDataPropertiesSequence)[DCM_ImagerPixelSpacing],
          dataSet[DCM_NominalScannedPixelSpacing], dataSet[DCM_PixelAspectRatio]}) {
        if (const std::vector<double> size = sides.numbers();
            size.size() == 2 && size[0] > 0 && size[1] > 0) {
            return size[0] / size[1];
        }
    }
    return 1;
}

bool isLocaliser(const Item& dataSet) {
    return dataSet[DCM_ImageType].text().find("LOCALIZER") != std::string_view::npos;
}

} // namespace cebag::dicom
