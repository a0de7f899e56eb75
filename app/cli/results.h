#pragma once

#include "core/report/text_table.h"

#include <span>

namespace cebag::cli {

/// With its columns aligned, and its caption beneath.
void printTable(const TextTable& table);

/// One report's detectors, or several reports' table of settings. `paths` are those of their runs,
/// and may be empty.
void printResults(std::span<const std::shared_ptr<const Report>> reports,
                  std::span<const std::string> paths, bool json);

} // namespace cebag::cli
