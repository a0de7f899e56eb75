#pragma once

#include "core/extension/dataset_reader.h"

#include <memory>

namespace cebag::datasets {

std::shared_ptr<const DatasetReader> vqaRad();
std::shared_ptr<const DatasetReader> slake();
std::shared_ptr<const DatasetReader> pathVqa();
/// It would take the others' lists too, so it comes last.
std::shared_ptr<const DatasetReader> ownTable();

} // namespace cebag::datasets
