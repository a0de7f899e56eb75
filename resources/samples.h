#pragma once

#include "core/domain/case.h"

namespace cebag {

/// The cases built into both programs. The first is the one that a new user sees.
Dataset sampleCases();

} // namespace cebag
