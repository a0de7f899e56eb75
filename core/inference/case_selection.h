#pragma once

#include "core/domain/case.h"

#include <string>

namespace cebag {

enum class Mode { Open, Closed, All };

/// Which cases of a dataset to use. "all" is every split, or every language.
struct CaseSelection {
    std::string split; ///< Empty for "test" where there is such a split, and else for all.
    Mode mode = Mode::All;
    std::string language; ///< Empty for "en" where there is such a language, and else for all.
};

/// Keeps the chosen cases, and the skipped rows that are not known to be of another split or
/// language. A case with no reference is neither open nor closed. Throws an Error that names the
/// splits or languages there are if the chosen one is not among them.
Dataset selectCases(Dataset dataset, const CaseSelection& selection);

} // namespace cebag
