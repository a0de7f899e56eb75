#pragma once

#include "core/domain/case.h"
#include "core/domain/run.h"
#include "core/extension/registry.h"

/// Which detectors a model and its cases can serve, and at what cost, before anything runs.
namespace cebag {

/// Among detectors' names, it stands for those that read traces and that the model can serve.
inline constexpr const char* everyTokenDetector = "tokens";

struct Offer {
    bool traces = true; ///< Whether there is a model to take them from.
    bool experts = true;
    bool passages = true;
};

Offer offerOf(const TextSpec& model, const Dataset& cases);
/// It cannot tell whether the run's model has experts, unless that is given.
Offer offerOf(const Run& run, const TextSpec* model = nullptr);

/// Empty if it can be served.
std::optional<Error> whyUnserved(const DetectorInfo& detector, const Offer& offer);

/// With the names in place of everyTokenDetector. Throws whyUnserved() of any that is named, unless
/// the run has it already.
std::vector<std::string> servedDetectors(std::vector<std::string> asked, const Offer& offer,
                                         const std::vector<std::string>& had,
                                         const Registry& registry);

/// A sentence on the room that traces will take; empty for no taps.
std::string describeTraces(const TextSpec& model, const Taps& taps, std::size_t cases,
                           int maxNewTokens);

} // namespace cebag
