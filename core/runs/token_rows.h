#pragma once

#include "core/database/database.h"
#include "core/domain/run.h"

/// The tables of traces and of what token detectors made of them, which came with format 4.
namespace cebag::rows {

inline constexpr const char* tokenTables = R"(
CREATE TABLE traces (case_key INTEGER, tap TEXT, "rows" INTEGER, columns INTEGER, numbers BLOB,
  PRIMARY KEY (case_key, tap));
CREATE TABLE marks (case_key INTEGER, detector TEXT, marks BLOB,
  PRIMARY KEY (case_key, detector)) WITHOUT ROWID;
CREATE TABLE marked_answers (case_key INTEGER PRIMARY KEY, failure TEXT);
CREATE TABLE word_marks (case_key INTEGER, start INTEGER, "end" INTEGER, mark REAL,
  PRIMARY KEY (case_key, start)) WITHOUT ROWID;
CREATE TABLE label_spans (case_key INTEGER, labelling TEXT, start INTEGER, "end" INTEGER);
CREATE INDEX label_spans_by_case ON label_spans (case_key);
CREATE TABLE fittings (detector TEXT PRIMARY KEY, digest TEXT, labels TEXT) WITHOUT ROWID;)";

void writeFittings(Database& database, const RunHeader& header);
/// What differs from `before`.
void writeTokenFindings(Database& database, std::size_t key, const Trial& trial,
                        const Trial& before);

/// Into a run whose observations and labels have been read.
void readTokenTables(Database& database, Run& run);

} // namespace cebag::rows
