#pragma once

#include "core/domain/bitmap.h"

#include <cstdint>

/// The steps of perturb(), each as torchvision defines it.
namespace cebag {

/// The random choices, in the order in which they apply.
struct Perturbation {
    int left = 0; ///< The crop, which is then stretched to the image's size.
    int top = 0;
    int width = 0;
    int height = 0;
    double degrees = 0; ///< Anticlockwise, about the centre.
    double brightness = 1;
    double contrast = 1;
    bool brightnessFirst = true;
    int right = 0; ///< The shift.
    int down = 0;
    std::uint64_t noiseSeed = 0;
};

Perturbation drawPerturbation(int width, int height, std::uint64_t seed);

/// All but the noise. What the rotation and the shift uncover is black.
Bitmap distorted(const Bitmap& image, const Perturbation& change);

/// Gaussian and then Poisson noise, drawn afresh for each of three channels, even of a grey image.
Bitmap noisy(const Bitmap& image, std::uint64_t seed);

} // namespace cebag
