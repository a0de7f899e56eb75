#pragma once

#include "core/extension/model_family.h"

#include <memory>

namespace cebag::models {

std::shared_ptr<const ModelFamily> smolVlm();
/// Text only, with ChatML turns, as SmolLM2.
std::shared_ptr<const ModelFamily> llama();

} // namespace cebag::models
