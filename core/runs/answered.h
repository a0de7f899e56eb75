#pragma once

#include "core/domain/run.h"
#include "core/extension/labeller.h"
#include "core/identity/own_ids.h"

namespace cebag {

/// The trial as a labeller sees it.
Answered answeredOf(const Trial& trial, const OwnIds& ownIds, const Passages& passages);

} // namespace cebag
