#pragma once

#include "core/domain/decoding.h"

#include <array>
#include <functional>
#include <optional>
#include <string>

/// How images and text must be presented to a checkpoint.
namespace cebag {

enum class Filter { Bilinear, Bicubic, Lanczos };

/// CT as a colour image, with one window in each of red, green and blue.
struct CtWindows {
    std::array<std::array<double, 2>, 3> ranges{}; ///< From black to white, in Hounsfield units.
    bool usual = false;                            ///< The checkpoint was trained on CT so.
};

/// From an image to the square views that the vision tower takes.
struct ImageRecipe {
    Filter filter = Filter::Bicubic;
    int side = 0;
    /// If not 0, the long edge is first brought to this, even upward, and tiles can be cut.
    int longEdge = 0;
    /// If set, the image is centred on a square of this colour rather than squashed.
    std::optional<std::array<std::uint8_t, 3>> padding;
    std::optional<CtWindows> ct; ///< Empty if no checkpoint of the family knows them.
};

/// How many tiles come before the view of the whole image; 0 by 0 without tiling.
struct TileGrid {
    int rows = 0;
    int columns = 0;
};

/// Where a tokenizer of SentencePiece's kind adds a space that the text lacks. A part is a stretch
/// of text between added tokens.
enum class AddedSpace {
    Never,
    First,    ///< Before the first part, unless it starts with a space.
    EachPart, ///< Before each part, unless it starts with a space.
    Always,   ///< Before each part.
};

/// The markup of one question. Control tokens are recognised here and nowhere else.
struct TurnFormat {
    std::string name;
    std::string start;   ///< The token that comes before the text; empty for none.
    std::string opening; ///< Comes next, with or without a system text.
    bool takesSystem = true;
    std::string defaultSystem; ///< For a judge that is given none.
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
    /// The tokens around thoughts, which are no part of the answer; empty if it has none.
    std::string startOfThought;
    std::string endOfThought;
    bool imageAlwaysFirst = false;        ///< Whatever the protocol says.
    bool trimsText = false;               ///< The user's turn loses any white space at its start.
    std::optional<AddedSpace> addedSpace; ///< Overrules the tokenizer's own file.
};

} // namespace cebag
