#pragma once

#include "core/extension/registry.h"

namespace cebag {

/// What both programs do as soon as their application object exists.
void setUpProcess();

/// The table of built-in plugins.
Registry builtInPlugins();

} // namespace cebag
