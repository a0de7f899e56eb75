#pragma once

#include "core/extension/model_family.h"

#include <memory>

namespace cebag::models {

std::shared_ptr<const ModelFamily> smolVlm();
/// With vision, as MedGemma.
std::shared_ptr<const ModelFamily> gemma3();
/// On Llama, Mistral or Qwen2, as LLaVA-Med and HuatuoGPT-Vision.
std::shared_ptr<const ModelFamily> llava();
/// Text only, as SmolLM2 and GREEN.
std::shared_ptr<const ModelFamily> llama();
/// Text only, with a mixture of experts.
std::shared_ptr<const ModelFamily> graniteMoe();

} // namespace cebag::models
