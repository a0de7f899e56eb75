#pragma once

#include "core/report/text_table.h"

#include <span>
#include <string>

namespace cebag {

/// Plain text as ASCII that pdflatex prints as it stands, with no package. A character that it
/// cannot print shows as its code point.
std::string latexText(std::string_view text);

/// Those tables that have rows, for booktabs and graphicx. The file compiles alone, and can also be
/// \input into a paper.
std::string latexOf(std::span<const TextTable> tables);

} // namespace cebag
