#pragma once

#include "core/experiment/schedule.h"
#include "core/imaging/views.h"

#include <span>

namespace cebag {

/// A case's images, as they are or under each of some perturbations.
struct Viewing {
    const Trial* trial = nullptr;
    std::vector<std::uint64_t> perturbations; ///< Their seeds.
    /// One for each seed, or one if there is none. Each has the views of every image.
    std::vector<std::vector<Views>> seen;
};

/// Fills in `seen`, on several threads, each of which holds one decoded image at a time. The images
/// could all be read when the plan was made, so a failure is thrown and stops the run: the case is
/// not at fault, and will be answered when its disc is back.
void view(std::span<Viewing> viewings, const Brief& brief, const ImageRecipe& recipe, int threads,
          const std::stop_token& stop);

} // namespace cebag
