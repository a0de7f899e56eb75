#pragma once

#include "core/exchange/import.h"
#include "core/extension/registry.h"
#include "core/identity/image_index.h"
#include "core/runs/run_file.h"

/// Work done elsewhere, as runs like our own.
namespace cebag {

/// Gives it blocks and every detector, with the scores that its evidence allows, and keeps the
/// file's own ids in the private index.
Run adopt(ImportedRun imported, const Registry& registry, const ImageIndex& index);

/// Makes a table's columns of numbers detectors of the run. Returns notes for the screen.
std::vector<std::string> addScores(RunFile& file, const std::filesystem::path& table,
                                   const ImportOptions& options, const Registry& registry,
                                   const ImageIndex& index);

/// What the user's own table calls the run's cases, where this machine knows.
OwnIds ownIdsOf(const RunHeader& header, const ImageIndex& index);

} // namespace cebag
