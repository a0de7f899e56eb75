#pragma once

#include "core/tables/names.h"

/// The names of splits, as people and downloads vary them.
namespace cebag::datasets {

/// Folded, with the usual spellings of "train", "validation" and "test" made those.
std::string splitNamed(std::string_view name);

/// The one of those three that a word of the name spells, as in "pvqa_val.json"; else empty.
std::string splitWithin(std::string_view name);

} // namespace cebag::datasets
