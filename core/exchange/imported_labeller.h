#pragma once

#include "core/extension/labeller.h"

#include <memory>

namespace cebag::labellers {

/// `import`: takes labels from a table by id, or from the authors' _green.csv by img_idx.
std::shared_ptr<const Labeller> imported();

} // namespace cebag::labellers
