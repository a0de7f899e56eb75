#pragma once

#include "core/extension/dataset_reader.h"

#include <memory>

namespace cebag::datasets {

std::shared_ptr<const DatasetReader> vqaRad();

} // namespace cebag::datasets
