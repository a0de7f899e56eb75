#include "core/experiment/serving.h"

#include "core/domain/bytes.h"

#include <algorithm>
#include <format>

namespace cebag {

Offer offerOf(const TextSpec& model, const Dataset& cases) {
    return {true, model.experts > 0,
            !std::ranges::all_of(cases.cases, &std::string::empty, &Case::passage)};
}

Offer offerOf(const Run& run, const TextSpec* model) {
    return {!run.header.imported, model == nullptr || model->experts > 0,
            !std::ranges::all_of(run.trials, &std::string::empty, &Trial::passageId)};
}

std::optional<Error> whyUnserved(const DetectorInfo& detector, const Offer& offer) {
    const Needs& needs = detector.needs;
    if (!needs.taps.empty() && !offer.traces) {
        return Error(detector.title +
                         " reads a model's internal states, and imported work has none.",
                     "Have the model score these answers here, with 'evaluate --answers'.");
    }
    if (needs.taps.contains(Tap::Routing) && !offer.experts) {
        return Error(
            detector.title + " reads the routing of a mixture of experts, and this model is dense.",
            "Leave it out, or choose one such as ibm-granite/granite-3.1-1b-a400m-instruct.");
    }
    if (needs.words && !offer.passages) {
        return Error(detector.title + " holds an answer against a text, and no case has one.",
                     "Leave it out, or give the table a column 'evidence'.");
    }
    return std::nullopt;
}

std::vector<std::string> servedDetectors(std::vector<std::string> asked, const Offer& offer,
                                         const std::vector<std::string>& had,
                                         const Registry& registry) {
    const bool every = std::erase(asked, everyTokenDetector) > 0;
    for (const DetectorInfo& info : registry.detectorInfos()) {
        const std::optional<Error> why = whyUnserved(info, offer);
        if (why && std::ranges::count(asked, info.name) > 0 &&
            std::ranges::count(had, info.name) == 0) {
            throw Error(*why);
        }
        // The cheap ones come along, to be compared with.
        if (every && !why && !info.needs.takesHelper()) {
            asked.push_back(info.name);
        }
    }
    return asked;
}

std::string describeTraces(const TextSpec& model, const Taps& taps, std::size_t cases,
                           int maxNewTokens) {
    const auto longest = static_cast<std::size_t>(maxNewTokens);
    const std::size_t usual = std::min<std::size_t>(10, longest);
    const auto sizeAt = [&](std::size_t tokens) {
        return formatBytes(cases * traceBytesOf(model, taps, tokens));
    };
    const std::string most =
        usual < longest ? std::format(", and {} if they have {}", sizeAt(longest), longest) : "";
    return taps.empty()
               ? ""
               : std::format("Traces take {} of disk and of memory if answers have {} tokens{}.",
                             sizeAt(usual), usual, most);
}

} // namespace cebag
