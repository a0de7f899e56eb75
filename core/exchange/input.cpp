#include "core/exchange/input.h"

#include "core/exchange/completions.h"
#include "core/exchange/evidence_table.h"
#include "core/exchange/roles.h"
#include "core/tables/names.h"

#include <QRegularExpression>

#include <algorithm>
#include <format>

namespace cebag {

namespace fs = std::filesystem;

namespace exchange {

namespace {

/// A browser numbers a second download.
QRegularExpressionMatch authorsName(const fs::path& path) {
    static const QRegularExpression form(R"(^(.+)_(hallscore|green|persample)(?: ?\(\d+\))?$)",
                                         QRegularExpression::CaseInsensitiveOption);
    return form.match(QString::fromStdString(path.stem().string()));
}

bool isNamedSummary(const fs::path& path) {
    const std::string name = plain(path.stem().string());
    return name.starts_with("allresults") || name.starts_with("tokenbaseline") ||
           name.starts_with("computationaloverhead") || name.starts_with("greenthreshold");
}

bool isNamedResult(const fs::path& path) {
    const std::string name = plain(path.stem().string());
    return isNamedTable(path) && (name == "cases" || name == "evidence" || isNamedSummary(path) ||
                                  authorsName(path).hasMatch());
}

bool has(const Table& table, const std::string& header) {
    return !columnsCalled(table, header).empty();
}

/// A row that the user has added has no mark, and may have ids and paths of theirs.
bool isOurCases(const Table& table) {
    const std::vector<std::size_t> mark = columnsCalled(table, std::string(formatHeader));
    return !mark.empty() && has(table, "stop_reason") &&
           std::ranges::none_of(table.rows, [&](const Row& row) {
               return row.fault.empty() && row[mark.front()].empty();
           });
}

std::optional<Kind> authorsKind(const Table& table, const fs::path& path) {
    const QString suffix = authorsName(path).captured(2).toLower();
    if (suffix == u"persample") {
        return Kind::PerSample;
    }
    if (!has(table, "img_idx") || (suffix.isEmpty() && has(table, "id"))) {
        return std::nullopt;
    }
    if (suffix == u"hallscore" || has(table, "RadFlag") || has(table, "VASE")) {
        return Kind::Hallscore;
    }
    if (has(table, "sigma")) {
        return Kind::PerSample;
    }
    return has(table, "green_score") ? std::optional(Kind::Green) : std::nullopt;
}

Kind kindOf(const Table& table, const fs::path& path, const ColumnFinder& finder) {
    if (table.metadata.contains(evidenceMetadataKey)) {
        return Kind::Evidence;
    }
    if (isOurCases(table)) {
        return Kind::Cases;
    }
    if (holdsCompletions(table)) {
        return Kind::Completions;
    }
    if (const std::optional<Kind> kind = authorsKind(table, path)) {
        return *kind;
    }
    const bool hasCases =
        std::ranges::any_of(std::array{"id", "question", "answer", "label"}, [&](const char* role) {
            return !finder.candidates(table, role).empty();
        });
    const bool hasAuc = std::ranges::any_of(table.headers, [](const std::string& header) {
        return plain(header).starts_with("auc") || plain(header).ends_with("auc");
    });
    return !hasCases && (hasAuc || isNamedSummary(path)) ? Kind::Summary : Kind::Plain;
}

Table sheetOfCases(std::vector<Table> tables, const File& file, const ColumnFinder& finder) {
    const auto known = [&](const Table& table) {
        return std::ranges::count_if(table.headers,
                                     [&](const auto& header) { return finder.knows(header); });
    };
    const auto best = std::ranges::max_element(tables, {}, known);
    std::vector<std::string> rivals;
    for (const Table& table : tables) {
        if (known(table) == known(*best)) {
            rivals.push_back(table.sheet);
        }
    }
    if (rivals.size() > 1) {
        throw Error(std::format("In {}, the cases could be in any of the sheets {}.",
                                file.path().string(), quotedList(rivals)),
                    "Save the one you mean as a file of its own.");
    }
    return std::move(*best);
}

std::vector<Input> resultsIn(const fs::path& root, const ImportOptions& options) {
    std::vector<File> tables;
    forEachFile(
        root,
        [&](const File& file) {
            if (isNamedTable(file.path()) && file.path().extension() != ".txt") {
                tables.push_back(file);
            }
        },
        [](const fs::path&, const Error& error) { throw Error(error); }, options.stop);
    std::vector<Input> inputs;
    const auto readThose = [&](const std::function<bool(const fs::path&)>& named,
                               const std::function<bool(Kind)>& wanted) {
        for (const File& file : tables) {
            if (named(file.path())) {
                if (Input input = readInput(file, options); wanted(input.kind)) {
                    inputs.push_back(std::move(input));
                }
            }
        }
        return !inputs.empty();
    };
    // Our export holds the authors' tables too, which say less than its own.
    const auto ourName = [](const fs::path& path) {
        return path.stem() == "cases" || path.stem() == "evidence";
    };
    if (readThose(ourName, isOurs) || readThose(isNamedResult, isAuthors)) {
        return inputs;
    }
    if (tables.size() != 1) {
        throw Error(std::format("{} holds {}, and neither an export of this program nor the files "
                                "of the paper's authors.",
                                root.string(), tables.empty() ? "no table" : "several tables"),
                    "Give the files of answers themselves.");
    }
    inputs.push_back(readInput(tables.front(), options));
    return inputs;
}

bool isProse(const fs::path& path) {
    return path.extension() == ".md" || path.extension() == ".txt" ||
           isLitter(path.filename().string()) || path.filename().string().starts_with('.');
}

/// The files nearest the top. A dataset does not become results by having an export beneath it.
std::vector<File> topmostFiles(const fs::path& root) {
    constexpr std::size_t mostEntries = 2000;
    std::map<std::ptrdiff_t, std::vector<File>> byDepth;
    const auto add = [&](const File& file) {
        if (!isProse(file.path())) {
            byDepth[std::distance(file.path().begin(), file.path().end())].push_back(file);
        }
    };
    std::vector<fs::path> folders;
    if (is_directory(root)) {
        folders.push_back(root);
    } else {
        std::ranges::for_each(filesInZip(fileAt(root)), add);
    }
    for (std::size_t next = 0, seen = 0; next < folders.size() && byDepth.empty(); ++next) {
        for (const fs::directory_entry& entry : fs::directory_iterator(folders[next])) {
            if (++seen > mostEntries) {
                return {};
            }
            if (entry.is_directory()) {
                folders.push_back(entry.path());
            } else {
                add(File(entry.path()));
            }
        }
    }
    return byDepth.empty() ? std::vector<File>() : byDepth.begin()->second;
}

bool isContainer(const fs::path& path) {
    std::error_code ignored;
    return isNamedZip(path) || is_directory(path, ignored);
}

} // namespace

Input readInput(const File& file, const ImportOptions& options, bool glance) {
    const ColumnFinder finder = finderFor(Kind::Hallscore, options.columns);
    const TableOptions reading{[&](std::string_view header) { return finder.knows(header); },
                               glance, options.stop, true};
    Input input{file.path(), sheetOfCases(readTables(file, reading), file, finder)};
    input.kind = kindOf(input.table, input.path, finder);
    if (isAuthors(input.kind)) {
        input.prefix = authorsName(input.path).captured(1).toStdString();
    } else if (input.kind == Kind::Completions) {
        input.completions = takeCompletions(input.table, options.stop);
    }
    return input;
}

std::vector<Input> readInputs(const std::vector<fs::path>& paths, const ImportOptions& options) {
    std::vector<Input> inputs;
    for (const fs::path& path : paths) {
        if (isContainer(path)) {
            std::ranges::move(resultsIn(path, options), std::back_inserter(inputs));
        } else {
            inputs.push_back(readInput(fileAt(path), options));
        }
    }
    return inputs;
}

} // namespace exchange

bool looksLikeResults(const fs::path& path) {
    using namespace exchange;
    const auto isResult = [](const File& file) {
        const Result<Kind> kind = attempt([&] { return readInput(file, {}, true).kind; });
        return kind.ok() && kind.value() != Kind::Plain;
    };
    const Result<bool> found = attempt([&] {
        return isContainer(path)
                   ? std::ranges::any_of(topmostFiles(path),
                                         [&](const File& file) {
                                             return isNamedResult(file.path()) && isResult(file);
                                         })
                   : isResult(fileAt(path));
    });
    return found.ok() && found.value();
}

} // namespace cebag
