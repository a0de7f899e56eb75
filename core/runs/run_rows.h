#pragma once

#include "core/database/database.h"
#include "core/domain/run.h"

/// The run file's tables. Call these inside a transaction. `key` is a trial's index in its run.
namespace cebag::rows {

/// The format that is written.
inline constexpr int version = 4;

/// Adds what came after the format `from`, which is 0 for a new file.
void createTables(Database& database, int from);
/// `run` is what read() made of the file.
void upgrade(Database& database, int from, const Run& run);

void writeHeader(Database& database, const RunHeader& header);
void writeCase(Database& database, std::size_t key, const Trial& trial);
/// Writes what differs from `before`, which the file holds now.
void writeFindings(Database& database, std::size_t key, const Trial& trial, const Trial& before);
void writeSeconds(Database& database, const std::map<Stage, std::map<int, double>>& seconds);

Run read(Database& database, int format);

} // namespace cebag::rows
