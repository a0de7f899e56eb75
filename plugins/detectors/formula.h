#pragma once

#include "core/extension/detector.h"

#include <memory>

namespace cebag::detectors {

/// A detector that is one function of the evidence. That is never called for an empty answer.
std::shared_ptr<const Detector> formula(DetectorInfo info,
                                        std::function<double(const Observation&)> score);

/// One of the numbers of each scored token. Throws an Error that names it if one is unknown.
std::vector<double> scored(const Evidence& evidence, float AnswerToken::* number);

} // namespace cebag::detectors
