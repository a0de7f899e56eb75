#pragma once

#include "app/cli/command.h"
#include "core/exchange/import.h"
#include "core/experiment/workshop.h"
#include "core/runs/run_file.h"

namespace cebag::cli {

/// The options of every subcommand that reads work done elsewhere.
class ImportArguments {
public:
    /// They point into this object.
    std::vector<Option> options();

    ImportOptions importOptions() const;
    /// Whether they are all tables of ids and scores, to be joined to a run.
    bool holdOnlyScores(const std::vector<std::filesystem::path>& files) const;
    /// As runs that are in no file yet, with the notes on stderr.
    std::vector<ImportedRun> read(const std::vector<std::filesystem::path>& files,
                                  const Registry& registry) const;

private:
    ImportOptions options_;
    std::string columns_;
    std::string scores_;
};

void printNotes(const std::vector<std::string>& notes);

struct OpenedRun {
    std::shared_ptr<RunFile> file;
    OwnIds ownIds; ///< Of a table.
};

/// A run, or a table as a run in memory, without the labels and scores that the table has.
OpenedRun openRunOrTable(const std::string& path, const std::string& columns,
                         const Workshop& workshop);

} // namespace cebag::cli
