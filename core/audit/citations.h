#pragma once

#include "core/domain/audit.h"
#include "core/library/library.h"

namespace cebag::audit {

struct Citation {
    TextSpan span;
    /// What a text must have to hold it: a DOI, a PMID, or an author and a year. Empty for a mere
    /// "[3]", and if it is malformed.
    std::vector<std::string> keys;
    bool malformed = false;
};

std::vector<Citation> citationsIn(std::string_view text);

/// Their numbers are no part of what it asserts.
std::string withoutCitations(std::string_view sentence);

/// Marks each, and gives the type A if one is malformed, or is in neither library nor report.
void checkCitations(Audit& audit, std::string_view answer, std::string_view report,
                    const Library* library);

} // namespace cebag::audit
