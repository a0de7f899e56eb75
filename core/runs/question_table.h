#pragma once

#include "core/domain/case.h"
#include "core/identity/image_index.h"

#include <optional>
#include <span>
#include <string>

namespace cebag {

struct AskedQuestion {
    Case source;
    std::optional<int> placeInSeries; ///< Counted from 1.
    std::string model;                ///< Empty, like the next two, if it has not been answered.
    std::string answer;
    std::optional<double> score;
};

/// A CSV that opens again as a dataset. It names images by id, and adds them to the index.
std::string questionTable(std::span<const AskedQuestion> questions, const ImageIndex& index);

} // namespace cebag
