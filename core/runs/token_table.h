#pragma once

#include "core/domain/evidence.h"

#include <string>

namespace cebag {

/// An answer's tokens as CSV, one to a row. Each row names the model and the question, so that the
/// tables of several answers can be stacked. The image is not named: its name may identify a
/// patient.
std::string tokenTable(const Evidence& evidence, const std::string& model,
                       const std::string& question);

} // namespace cebag
