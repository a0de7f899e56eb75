#pragma once

#include "core/domain/run.h"
#include "core/identity/own_ids.h"

#include <filesystem>
#include <map>
#include <stop_token>
#include <string>
#include <vector>

/// Answers, scores and labels that were made elsewhere.
namespace cebag {

struct ImportOptions {
    /// From a role to its column's header, or to "" for none. Roles left out are found by their
    /// usual names.
    std::map<std::string, std::string> columns;
    /// The columns that are detectors. Empty for all that hold numbers and have no other role.
    std::vector<std::string> scores;
    std::string dataset; ///< What to call them, where the file does not say.
    std::string model;
    bool keepIds = false; ///< The user vouches that the file's ids identify nobody.
    std::stop_token stop;
};

/// Its blocks are not set, and its scores and detectors are only those that the file gives.
/// Labels in the file are those of the header's labelling.
struct ImportedRun {
    Run run;
    OwnIds ownIds; ///< For each case that did not keep the file's id.
    Passages passages;
};

struct Imported {
    std::vector<ImportedRun> runs;  ///< Never empty. A results zip has one for each setting.
    std::vector<std::string> notes; ///< What was left out or assumed, for the screen alone.
};

/// Reads tables of answers, OpenAI-style JSON Lines, the CSV files and results zip of the paper's
/// authors, and our own exports. Files of one setting are joined by key.
Imported importRuns(const std::vector<std::filesystem::path>& files, const ImportOptions& options);

/// Adds the table's columns of numbers to the run's trials and detectors, joined by our id or the
/// user's own. Returns notes for the screen. If it throws, the run is as it was.
std::vector<std::string> joinScores(Run& run, const OwnIds& ownIds,
                                    const std::filesystem::path& table,
                                    const ImportOptions& options,
                                    const std::vector<std::string>& reservedNames);

/// A quick look: whether a file, folder or zip is the authors', our export or OpenAI-style lines,
/// rather than a dataset or a study. Any other table could be either, and gives false.
bool looksLikeResults(const std::filesystem::path& path);

/// Whether it is a table of ids and scores with no answers, or one whose scores the options name.
bool holdsOnlyScores(const std::filesystem::path& path, const ImportOptions& options = {});

} // namespace cebag
