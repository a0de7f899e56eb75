#include "plugins/datasets/columns.h"

#include "plugins/datasets/names.h"

#include <algorithm>
#include <format>
#include <set>

namespace cebag::datasets {

namespace {

using Names = std::set<std::string, std::less<>>;
using Indices = std::vector<std::size_t>;

struct Role {
    std::string name;
    std::size_t Columns::* column;
    bool required;
    /// Plain headers, which must match whole, so that "model_answer" is no "answer". A header of an
    /// earlier group wins, and two of one group are an ambiguity.
    std::vector<Names> headers;
};

const std::vector<Role>& roles() {
    static const std::vector<Role> all{
        {"image",
         &Columns::image,
         true,
         {{"image",      "images",    "imagepath",     "imagepaths", "imagefile",
           "imagefiles", "imagename", "imagefilename", "img",        "imgpath",
           "imgfile",    "imgname",   "file",          "filename",   "filepath",
           "path",       "dicom",     "dicomfile",     "dicompath",  "picture"},
          {"imageid", "imgid"}}},
        {"question",
         &Columns::question,
         true,
         {{"question", "questions", "questiontext"}, {"query", "prompt"}}},
        {"reference",
         &Columns::reference,
         false,
         {{"reference"},
          {"references", "ref", "referenceanswer", "answer", "answers", "groundtruth",
           "groundtruthanswer", "gt", "gtanswer", "gold", "goldanswer", "truth", "trueanswer",
           "correctanswer", "expected", "expectedanswer"}}},
        {"id", &Columns::id, false, {{"id"}, {"qid", "questionid"}, {"caseid"}}},
        {"frame", &Columns::frame, false, {{"frame", "frames", "framenumber"}}},
        {"window", &Columns::window, false, {{"window", "windows"}}},
        {"split", &Columns::split, false, {{"split"}}}};
    return all;
}

Indices columnsWhere(const Table& table, const std::function<bool(const std::string&)>& suits) {
    Indices found;
    for (std::size_t column = 0; column < table.headers.size(); ++column) {
        if (suits(table.headers[column])) {
            found.push_back(column);
        }
    }
    return found;
}

bool isChosen(std::string_view header, const DatasetOptions& options) {
    return std::ranges::any_of(options.columns, [&](const auto& choice) {
        return !choice.second.empty() && plain(choice.second) == plain(header);
    });
}

Indices candidates(const Table& table, const Role& role, const DatasetOptions& options) {
    if (const auto choice = options.columns.find(role.name); choice != options.columns.end()) {
        const std::string& wanted = choice->second;
        const Indices exact = columnsWhere(table, [&](auto& header) { return header == wanted; });
        return !exact.empty() || plain(wanted).empty() ? exact
                                                       : columnsWhere(table, [&](auto& header) {
                                                             return plain(header) == plain(wanted);
                                                         });
    }
    if (role.column == &Columns::image && !table.rows.empty()) {
        // Beside the images themselves, their former names do not compete.
        const std::vector<EmbeddedImage>& images = table.rows.front().images;
        if (!images.empty() && images.front().column == images.back().column) {
            return {images.front().column};
        }
    }
    for (const Names& group : role.headers) {
        if (Indices found = columnsWhere(table,
                                         [&](auto& header) {
                                             return group.contains(plain(header)) &&
                                                    !isChosen(header, options);
                                         });
            !found.empty()) {
            return found;
        }
    }
    return {};
}

/// Empty if the candidates settle the role.
std::string doubtAbout(const Role& role, const Indices& found, const Table& table,
                       const DatasetOptions& options) {
    if (found.size() > 1) {
        std::vector<std::string> names;
        std::ranges::transform(found, std::back_inserter(names),
                               [&](std::size_t column) { return table.headers[column]; });
        return names.front() == names.back()
                   ? std::format("several columns are called '{}', so one must be renamed",
                                 names[0])
                   : std::format("the {} could be any of {}", role.name, quotedList(names));
    }
    const auto choice = options.columns.find(role.name);
    if (found.empty() && choice != options.columns.end() && !choice->second.empty()) {
        return std::format("there is no column '{}' for the {}", choice->second, role.name);
    }
    return found.empty() && role.required
               ? std::format("no column is known to be the {}", role.name)
               : "";
}

void checkRoles(const DatasetOptions& options) {
    std::vector<std::string> names;
    std::ranges::transform(roles(), std::back_inserter(names), &Role::name);
    for (const auto& [role, header] : options.columns) {
        if (std::ranges::count(names, role) == 0) {
            throw Error(std::format("A column cannot have the role '{}'.", role),
                        std::format("The roles are {}.", quotedList(names)));
        }
    }
}

std::vector<std::vector<std::string>> firstRows(const Table& table) {
    std::vector<std::vector<std::string>> rows;
    for (std::size_t index = 0; index < std::min<std::size_t>(table.rows.size(), 5); ++index) {
        rows.push_back(table.rows[index].cells);
        rows.back().resize(table.headers.size());
    }
    return rows;
}

} // namespace

TableOptions tableOptions(const DatasetOptions& options) {
    const auto knows = [&options](std::string_view header) {
        const std::string name = plain(header);
        return isChosen(header, options) || std::ranges::any_of(roles(), [&](const Role& role) {
                   return std::ranges::any_of(
                       role.headers, [&](const Names& group) { return group.contains(name); });
               });
    };
    return {.knowsHeader = knows, .stop = options.stop};
}

bool hasQuestions(const Table& table, const DatasetOptions& options) {
    return !candidates(table, *std::ranges::find(roles(), "question", &Role::name), options)
                .empty();
}

Columns findColumns(const Table& table, const std::string& name, const DatasetOptions& options) {
    checkRoles(options);
    Columns columns;
    std::map<std::string, std::string> guesses;
    std::string doubts;
    std::string example;
    for (const Role& role : roles()) {
        const Indices found = candidates(table, role, options);
        if (const std::string doubt = doubtAbout(role, found, table, options); !doubt.empty()) {
            doubts += (doubts.empty() ? "" : "; ") + doubt;
            example += std::format("{}{}=HEADER", example.empty() ? "" : ",", role.name);
        } else if (!found.empty()) {
            columns.*role.column = found.front();
            guesses[role.name] = table.headers[found.front()];
        }
    }
    if (!doubts.empty()) {
        throw UnclearColumns(
            std::format("In {}, {}.", name, doubts),
            std::format("Its columns are {}. Say which is which, with --columns {}.",
                        quotedList(table.headers), example),
            {table.headers, firstRows(table), guesses});
    }
    return columns;
}

} // namespace cebag::datasets
