#pragma once

#include "core/exchange/input.h"
#include "core/exchange/notes.h"
#include "core/tables/column_finder.h"

namespace cebag::exchange {

ColumnFinder finderFor(Kind kind, std::map<std::string, std::string> chosen);

/// Whether it has a model's answers under some other header than "answer", which is then taken for
/// the reference, as datasets use the word.
bool namesAnswersOtherwise(const Input& input, const ImportOptions& options);

/// Of the user's choices, only those apply whose column the table has. Throws if in doubt.
Columns columnsOf(const Input& input, const ImportOptions& options, bool answerIsReference,
                  Notes& notes);

} // namespace cebag::exchange
