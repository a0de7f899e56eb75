#pragma once

#include "core/domain/decoding.h"

#include <functional>
#include <string>

/// How images and text must be presented to a checkpoint.
namespace cebag {

enum class Filter { Bilinear, Bicubic, Lanczos };

/// From an image to the square views that the vision tower takes.
struct ImageRecipe {
    Filter filter = Filter::Bicubic;
    int side = 0;
    /// If not 0, the long edge is first brought to this, even upward, and tiles can be cut.
    int longEdge = 0;
};

/// How many tiles come before the view of the whole image; 0 by 0 without tiling.
struct TileGrid {
    int rows = 0;
    int columns = 0;
};

/// The markup of one question. Control tokens are recognised here and nowhere else.
struct TurnFormat {
    std::string start;
    std::string beforeSystem;
    std::string afterSystem;
    std::string beforeUserText;  ///< Opens a user's turn that begins with text.
    std::string beforeUserImage; ///< Opens one that begins with an image.
    std::string afterUser;       ///< Up to where the model starts to write.
    std::string beforeAnswer;    ///< What the model itself writes before its first word.
    /// Stands for one view, and is repeated once for each row of its features.
    std::string viewToken;
    /// The markup of an image, with `viewToken` once for each view.
    std::function<std::string(TileGrid)> image;
    std::string endOfAnswer; ///< The token that closes a supplied answer.
    Ids stopIds;             ///< Further tokens that end an answer.
};

} // namespace cebag
