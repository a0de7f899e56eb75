#pragma once

#include "core/domain/evidence.h"
#include "core/spans/features.h"
#include "core/training/trained.h"

namespace cebag {

namespace setting {
inline constexpr const char* features = "features"; ///< Of a span detector: "extended 1".
}

std::string nameOf(spans::FeatureSet set);
/// Throws an Error unless it is a span detector whose features this version computes.
spans::FeatureSet featureSetOf(const Trained& trained);

/// For each answer to one context. `services` must have the models that it was trained with.
std::vector<MarkedWords> markWords(const Trained& trained, const std::string& context,
                                   std::span<const std::string> answers, Services& services,
                                   const std::stop_token& stop);

} // namespace cebag
