#pragma once

#include "core/domain/text_span.h"

#include <string>
#include <vector>

namespace cebag::audit {

/// A sentence, or an item of a list.
struct Statement {
    TextSpan span;   ///< Without a bullet, or a label such as "Findings:".
    TextSpan leadIn; ///< What introduces its list, as "Do not take with:" does; may be empty.

    /// `part` of it, after its lead-in.
    std::string wordsOf(TextSpan part, std::string_view text) const;
};

/// Those of an answer or of evidence, whose lines have been unwrapped. Headings and questions
/// assert nothing, and are left out.
std::vector<Statement> statementsIn(std::string_view text);

/// "No mass, cyst or stone" as three, since an NLI model takes it to deny only the first. None for
/// any other statement.
std::vector<Statement> denialsIn(std::string_view text, const Statement& statement);

} // namespace cebag::audit
