#pragma once

#include "core/domain/audit.h"

namespace cebag::audit {

/// Gives the claims and the answer their risks, and the answer its action and reason. `doubt` is
/// why the evidence was not all that was meant; `failure` is why some claim is unchecked. With
/// either, the action is never Safe.
void assess(Audit& audit, const std::string& doubt, const std::string& failure);

} // namespace cebag::audit
