#pragma once

#include "core/exchange/sheet.h"

namespace cebag::exchange {

/// Gives the trials, one for each entry, their ids and groups, and the header what they are grouped
/// by. None depends on the order of the rows, or can be traced to a patient or a file's name.
void identify(ImportedRun& imported, const Sheet& sheet, bool keepIds, Notes& notes);

} // namespace cebag::exchange
