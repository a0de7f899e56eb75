#pragma once

#include "core/domain/audit.h"

namespace cebag::audit {

/// The answer's claims, in order, each with its span, statement, type and stance. Only what plainly
/// asserts nothing is left out: a heading, a question, a courtesy.
std::vector<Claim> claimsIn(std::string_view question, std::string_view answer);

/// Without the bullet or the number that a list puts before it.
TextSpan withoutBullet(std::string_view text, TextSpan sentence);

} // namespace cebag::audit
