#include "core/inference/protocol.h"

#include "core/imaging/perturb.h"
#include "core/imaging/resize.h"

#include <algorithm>

namespace cebag {

namespace {

Bitmap rendered(const Image& image, const std::optional<CtWindows>& ct) {
    if (!ct) {
        return renderSquare(image);
    }
    std::array<Window, 3> windows;
    std::ranges::transform(ct->ranges, windows.begin(),
                           [](const auto& range) { return Window::between(range[0], range[1]); });
    return renderSquare(image, windows);
}

} // namespace

const std::vector<std::string>& ctInputNames() {
    static const std::vector<std::string> names{"auto", "three-windows", "one-window"};
    return names;
}

const std::string& nameOf(CtInput input) {
    return ctInputNames().at(static_cast<std::size_t>(input));
}

CtInput ctInputNamed(const std::string& name) {
    for (const CtInput input : {CtInput::ThreeWindows, CtInput::OneWindow}) {
        if (nameOf(input) == name) {
            return input;
        }
    }
    return CtInput::AsTrained;
}

const std::vector<Protocol>& protocols() {
    constexpr const char* system = "You are a medical image analysis expert.";
    static const std::vector<Protocol> known{
        {.name = "default",
         .system = system,
         .instruction = "Answer this question as concisely as possible: "},
        // As in the VASE code, with its misspelling, on which the paper's experiments build.
        {.name = "vase",
         .system = system,
         .instruction =
             "Answer this question as concisely as possible based on the provide images: ",
         .imageFirst = false,
         .squashTo = 512,
         .sampling = {.temperature = 0.1, .topP = 0.9, .topK = 50, .seed = 42},
         .scoreStopToken = false,
         .reassignDraws = true}};
    return known;
}

const Protocol* findProtocol(const std::string& name) {
    const auto found = std::ranges::find(protocols(), name, &Protocol::name);
    return found == protocols().end() ? nullptr : &*found;
}

std::string describe(const Protocol& protocol) {
    Protocol worded = protocol;
    worded.tiles = false;
    worded.ct = CtInput::AsTrained;
    const bool edited = std::ranges::count(protocols(), worded) == 0;
    return protocol.name + (edited ? ", edited" : "") + (protocol.tiles ? ", tiles" : "") +
           (protocol.ct == worded.ct ? "" : ", CT " + nameOf(protocol.ct));
}

bool showsThreeWindows(const ImageRecipe& recipe, const Protocol& protocol) {
    return recipe.ct && (protocol.ct == CtInput::AsTrained ? recipe.ct->usual
                                                           : protocol.ct == CtInput::ThreeWindows);
}

std::optional<CtWindows> ctWindowsFor(const Image& image, const ImageRecipe& recipe,
                                      const Protocol& protocol) {
    const bool plainCt = image.unit == "HU" && image.channels == 1 && !image.windowChosen;
    return plainCt && showsThreeWindows(recipe, protocol) ? recipe.ct : std::nullopt;
}

void requireFit(const Protocol& protocol, const ImageRecipe& recipe) {
    if (protocol.tiles && recipe.longEdge == 0) {
        throw Error("This model takes no tiles; only SmolVLM does.",
                    "Leave out --tiles, or switch tiles off in the protocol.");
    }
    if (protocol.ct == CtInput::ThreeWindows && !recipe.ct) {
        throw Error("This model does not take CT in three windows; only Gemma 3 does.",
                    "Leave out --ct, or set CT to automatic in the protocol.");
    }
}

Bitmap shownOf(const Image& image, const ImageRecipe& recipe, const Protocol& protocol) {
    Bitmap pixels = rendered(image, ctWindowsFor(image, recipe, protocol));
    if (protocol.squashTo > 0) {
        pixels = resize(pixels, protocol.squashTo, protocol.squashTo, Filter::Bilinear);
    }
    return pixels;
}

Views viewsOf(const Image& image, const ImageRecipe& recipe, const Protocol& protocol,
              std::optional<std::uint64_t> perturbation) {
    Bitmap pixels = shownOf(image, recipe, protocol);
    if (perturbation) {
        pixels = perturb(pixels, *perturbation);
    }
    return viewsOf(std::move(pixels), recipe, protocol.tiles);
}

} // namespace cebag
