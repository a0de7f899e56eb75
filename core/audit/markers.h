#pragma once

#include "core/audit/evidence.h"
#include "core/domain/audit.h"
#include "core/domain/evidence.h"

#include <span>

namespace cebag::audit {

ClaimStance stanceIn(std::string_view claim);

/// Overconfident wording and hedging.
void markWording(Audit& audit, std::string_view answer);

/// The numbers of a claim that is not supported, unless one of the `exhibits` gives them.
void markNumbers(Audit& audit, const Claim& claim, std::string_view answer,
                 std::span<const ExhibitPointer> exhibits);

/// Marks each claim of a finding whose words the image made much less likely, with the type B.
void markAgainstImage(Audit& audit, std::string_view answer, std::span<const AnswerToken> tokens);

} // namespace cebag::audit
