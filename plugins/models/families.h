#pragma once

#include "core/extension/model_family.h"

#include <memory>

namespace cebag::models {

std::shared_ptr<const ModelFamily> smolVlm();

} // namespace cebag::models
