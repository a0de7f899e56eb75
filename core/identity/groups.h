#pragma once

#include "core/domain/run.h"

#include <string>
#include <vector>

namespace cebag {

/// Gives one group to trials that share any of their `links`, such as an image or a patient,
/// directly or through others. Groups are numbered in the order of their trials' ids, so neither
/// the links nor the order of the trials shows in them.
void assignGroups(std::vector<Trial>& trials, const std::vector<std::vector<std::string>>& links);

} // namespace cebag
