#pragma once

#include "core/domain/decoding.h"
#include "core/imaging/image.h"
#include "core/imaging/views.h"

#include <string>
#include <vector>

namespace cebag {

/// Whether CT is shown in three windows, to a model whose family knows them.
enum class CtInput { AsTrained, ThreeWindows, OneWindow };

/// "auto", "three-windows" and "one-window", in the order of the enumeration.
const std::vector<std::string>& ctInputNames();
const std::string& nameOf(CtInput input);
/// AsTrained for any other name.
CtInput ctInputNamed(const std::string& name);

/// How a question is put to a model and how its answer is scored.
struct Protocol {
    std::string name;
    std::string system;      ///< Empty for no system turn.
    std::string instruction; ///< Comes just before the question.
    bool imageFirst = true;
    int squashTo = 0; ///< If not 0, images are first squashed to a square of this side.
    bool tiles = false;
    CtInput ct = CtInput::AsTrained;
    Sampling sampling;
    int maxNewTokens = 200;
    bool scoreStopToken = true;
    /// Whether a cluster of draws also takes those that an earlier one has.
    bool reassignDraws = false;

    bool operator==(const Protocol&) const = default;
};

/// The named protocols, the default first.
const std::vector<Protocol>& protocols();
/// Null if there is none of that name.
const Protocol* findProtocol(const std::string& name);

/// The name, and how the protocol differs from the one of that name: "default, edited, tiles".
std::string describe(const Protocol& protocol);

bool showsThreeWindows(const ImageRecipe& recipe, const Protocol& protocol);

/// Those through which the model sees this image; empty if it gets the image's own or the user's.
std::optional<CtWindows> ctWindowsFor(const Image& image, const ImageRecipe& recipe,
                                      const Protocol& protocol);

/// Throws an Error if the protocol asks for a kind of input that the model cannot take.
void requireFit(const Protocol& protocol, const ImageRecipe& recipe);

/// The pixels that the views are made of, in the image's own proportions unless the protocol
/// squashes it.
Bitmap shownOf(const Image& image, const ImageRecipe& recipe, const Protocol& protocol);

/// What a model sees of an image. It depends on the image's own window, never on the viewer's.
/// `perturbation` is the seed for a perturbed copy.
Views viewsOf(const Image& image, const ImageRecipe& recipe, const Protocol& protocol,
              std::optional<std::uint64_t> perturbation = {});

} // namespace cebag
