#pragma once

#include "core/exchange/sheet.h"

namespace cebag::exchange {

/// Empty unless it is a number that is not positive, nor OpenAI's placeholder of -9999.
std::optional<double> logProbabilityIn(std::string_view text);

/// The entry's answer, tokens and draws. Numbers that cannot be trusted are unknown, with a note.
Observation observationOf(const Entry& entry, Kind kind, Notes& notes);

} // namespace cebag::exchange
