#pragma once

#include "core/exchange/import.h"
#include "core/extension/registry.h"
#include "core/identity/image_index.h"
#include "core/runs/run_file.h"

/// Work done elsewhere, as runs like our own.
namespace cebag {

/// Gives it blocks and every detector, with the scores that its evidence allows.
void adopt(Run& run, const Registry& registry);

/// Makes an adopted run the file's, and keeps its own ids in the private index.
void store(ImportedRun imported, RunFile& file, const ImageIndex& index);

/// Makes a table's columns of numbers detectors of the run. Returns notes for the screen.
std::vector<std::string> addScores(RunFile& file, const std::filesystem::path& table,
                                   const ImportOptions& options, const Registry& registry,
                                   const ImageIndex& index);

} // namespace cebag
