#pragma once

#include "core/imaging/dicom/functional_groups.h"

#include <string>

/// How a frame lies in the patient.
namespace cebag::dicom {

/// Towards the patient's left, back and head, in millimetres.
using Vector = std::array<double, 3>;

double dot(const Vector& a, const Vector& b);

struct Plane {
    Vector normal{}; ///< Of unit length: the direction of a row, crossed with that of a column.
    Vector corner{};
};

/// Empty if the header does not say, or makes no sense.
std::optional<Plane> planeOf(const FunctionalGroups& groups, int frame);

/// As Image::edges has them.
std::array<std::string, 4> edgesOf(const FunctionalGroups& groups, int frame);

/// A pixel's height over its width, as declared; 1 if it is not.
double pixelAspectOf(const FunctionalGroups& groups, int frame);

/// Whether it is a scout, taken to plan the slices.
bool isLocaliser(const Item& dataSet);

} // namespace cebag::dicom
