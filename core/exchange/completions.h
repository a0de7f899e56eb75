#pragma once

#include "core/exchange/input.h"

/// OpenAI-style lines: chat completions, legacy completions, and the Batch API's input and output.
namespace cebag::exchange {

bool holdsCompletions(const Table& table);

/// Takes the API's own fields out of the table, and gives what they say of each row. The keys of
/// `metadata` become columns.
std::vector<Cells> takeCompletions(Table& table, const std::stop_token& stop);

} // namespace cebag::exchange
