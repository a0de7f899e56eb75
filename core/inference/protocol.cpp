#include "core/inference/protocol.h"

#include "core/imaging/perturb.h"
#include "core/imaging/resize.h"

#include <algorithm>

namespace cebag {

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
    Protocol untiled = protocol;
    untiled.tiles = false;
    const bool edited = std::ranges::count(protocols(), untiled) == 0;
    return protocol.name + (edited ? ", edited" : "") + (protocol.tiles ? ", tiles" : "");
}

Views viewsOf(const Image& image, const ImageRecipe& recipe, const Protocol& protocol,
              std::optional<std::uint64_t> perturbation) {
    Bitmap pixels = renderSquare(image);
    if (protocol.squashTo > 0) {
        pixels = resize(pixels, protocol.squashTo, protocol.squashTo, Filter::Bilinear);
    }
    if (perturbation) {
        pixels = perturb(pixels, *perturbation);
    }
    return viewsOf(std::move(pixels), recipe, protocol.tiles);
}

} // namespace cebag
