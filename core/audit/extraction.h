#pragma once

#include "core/domain/audit.h"

namespace cebag::audit {

/// The answer's claims, in order, each with its span, statement, type and stance. Only what plainly
/// asserts nothing is left out: a heading, a question, a courtesy.
std::vector<Claim> claimsIn(std::string_view question, std::string_view answer);

} // namespace cebag::audit
