#pragma once

#include "core/learn/stack.h"

#include <nlohmann/json_fwd.hpp>

namespace cebag::learn {

/// Whether a case's image and question are like those that were learnt from, as the answering
/// model sees them.
class Familiarity;

/// Null unless they all have hidden states.
std::shared_ptr<const Familiarity> familiarityOf(Examples examples);

/// A sentence on what is unlike them; empty if nothing is.
std::string whyUnlike(const Familiarity& familiarity, const Features& features);

nlohmann::json jsonOf(const Familiarity& familiarity);
/// Throws if it is not what jsonOf() gives.
std::shared_ptr<const Familiarity> familiarityIn(const nlohmann::json& json);

} // namespace cebag::learn
