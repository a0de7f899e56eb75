#pragma once

#include "core/domain/text_span.h"

#include <vector>

namespace cebag {

/// The stretches of `text` that a cell names, in code points: as JSON, [[3, 9]] or [{"start": 3,
/// "end": 9}], or as "3-9 | 12-20". Throws an Error if it is neither, or if one is not in the text.
std::vector<TextSpan> spansIn(std::string_view cell, std::string_view text);

} // namespace cebag
