#pragma once

#include "core/exchange/input.h"
#include "core/exchange/notes.h"

/// What the names and the summary tables of the paper's authors say.
namespace cebag::exchange {

/// The dataset, mode and model of "vqa_rad_open_medgemma". The dataset is empty unless it is a
/// public one, as a file's name may identify a patient.
RunHeader headerOfPrefix(const std::string& prefix);

/// Gives the runs, which are by prefix, the figures that a summary table has for them.
void addPublished(const Input& summary, const std::map<std::string, RunHeader*>& runs,
                  Notes& notes);

} // namespace cebag::exchange
