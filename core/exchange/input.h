#pragma once

#include "core/exchange/import.h"
#include "core/tables/table.h"

namespace cebag::exchange {

/// Text by role.
using Cells = std::map<std::string, std::string, std::less<>>;

/// Of the files of one run, an earlier kind has the last word.
enum class Kind { Cases, Evidence, Completions, Plain, Hallscore, Green, PerSample, Summary };

inline bool isOurs(Kind kind) {
    return kind <= Kind::Evidence;
}

inline bool isAuthors(Kind kind) {
    return kind >= Kind::Hallscore;
}

/// A file that has been read and recognised.
struct Input {
    std::filesystem::path path;
    Table table;
    Kind kind = Kind::Plain;
    std::string prefix;             ///< What the name of one of the authors' files starts with.
    std::vector<Cells> completions; ///< For each row of OpenAI-style lines, what it holds.
};

Input readInput(const File& file, const ImportOptions& options, bool glance = false);

/// The files, with the results that a folder or a zip holds in its place.
std::vector<Input> readInputs(const std::vector<std::filesystem::path>& paths,
                              const ImportOptions& options);

} // namespace cebag::exchange
