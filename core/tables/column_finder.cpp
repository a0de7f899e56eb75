#include "core/tables/column_finder.h"

#include "core/tables/names.h"

#include <algorithm>
#include <format>

namespace cebag {

namespace {

using Indices = std::vector<std::size_t>;

Indices columnsWhere(const Table& table, const std::function<bool(const std::string&)>& suits) {
    Indices found;
    for (std::size_t column = 0; column < table.headers.size(); ++column) {
        if (suits(table.headers[column])) {
            found.push_back(column);
        }
    }
    return found;
}

} // namespace

ColumnRole usualRole(const std::string& name, bool required) {
    static const std::map<std::string, std::vector<std::set<std::string>>> headers{
        {"image",
         {{"image",      "images",    "imagepath",     "imagepaths", "imagefile",
           "imagefiles", "imagename", "imagefilename", "img",        "imgpath",
           "imgfile",    "imgname",   "file",          "filename",   "filepath",
           "path",       "dicom",     "dicomfile",     "dicompath",  "picture"},
          {"imageid", "imgid"}}},
        {"question", {{"question", "questions", "questiontext"}, {"query", "prompt"}}},
        // Any of these tells patients apart, so none competes with another.
        {"patient",
         {{"patientid"},
          {"mrn"},
          {"patientnumber"},
          {"patientno"},
          {"subjectid"},
          {"patient"},
          {"patientname"}}},
        {"type", {{"questiontype"}, {"qtype"}, {"contenttype"}, {"type"}, {"category"}}}};
    return {name, headers.at(name), required};
}

Indices columnsCalled(const Table& table, const std::string& header) {
    const Indices exact = columnsWhere(table, [&](auto& other) { return other == header; });
    const std::string name = plain(header);
    return !exact.empty() || name.empty()
               ? exact
               : columnsWhere(table, [&](auto& other) { return plain(other) == name; });
}

ColumnFinder::ColumnFinder(std::vector<ColumnRole> roles, std::map<std::string, std::string> chosen)
    : roles_(std::move(roles)), chosen_(std::move(chosen)) {
    std::vector<std::string> names;
    std::ranges::transform(roles_, std::back_inserter(names), &ColumnRole::name);
    for (const auto& [role, header] : chosen_) {
        if (std::ranges::count(names, role) == 0) {
            throw Error(std::format("A column cannot have the role '{}'.", role),
                        std::format("The roles are {}.", quotedList(names)));
        }
    }
}

bool ColumnFinder::isChosen(std::string_view header) const {
    return std::ranges::any_of(chosen_, [&](const auto& choice) {
        return !choice.second.empty() && plain(choice.second) == plain(header);
    });
}

bool ColumnFinder::knows(std::string_view header) const {
    const std::string name = plain(header);
    return isChosen(header) || std::ranges::any_of(roles_, [&](const ColumnRole& role) {
               return std::ranges::any_of(role.headers,
                                          [&](const auto& group) { return group.contains(name); });
           });
}

Indices ColumnFinder::candidates(const Table& table, const std::string& role) const {
    if (const auto choice = chosen_.find(role); choice != chosen_.end()) {
        return columnsCalled(table, choice->second);
    }
    if (role == "image" && !table.rows.empty()) {
        // Beside the images themselves, their former names do not compete.
        const std::vector<EmbeddedImage>& images = table.rows.front().images;
        if (!images.empty() && images.front().column == images.back().column) {
            return {images.front().column};
        }
    }
    for (const auto& group : std::ranges::find(roles_, role, &ColumnRole::name)->headers) {
        const auto suits = [&](auto& header) {
            return group.contains(plain(header)) && !isChosen(header);
        };
        if (Indices found = columnsWhere(table, suits); !found.empty()) {
            return found;
        }
    }
    return {};
}

/// Empty if the candidates settle the role.
std::string ColumnFinder::doubtAbout(const ColumnRole& role, const Indices& found,
                                     const Table& table) const {
    if (found.size() > 1) {
        std::vector<std::string> names;
        std::ranges::transform(found, std::back_inserter(names),
                               [&](std::size_t column) { return table.headers[column]; });
        return names.front() == names.back()
                   ? std::format("several columns are called '{}', so one must be renamed",
                                 names[0])
                   : std::format("the {} could be any of {}", role.name, quotedList(names));
    }
    const auto choice = chosen_.find(role.name);
    if (found.empty() && choice != chosen_.end() && !choice->second.empty()) {
        return std::format("there is no column '{}' for the {}", choice->second, role.name);
    }
    return found.empty() && role.required
               ? std::format("no column is known to be the {}", role.name)
               : "";
}

Columns ColumnFinder::find(const Table& table, const std::string& name) const {
    Columns columns;
    std::string doubts;
    std::string example;
    for (const ColumnRole& role : roles_) {
        const Indices found = candidates(table, role.name);
        if (const std::string doubt = doubtAbout(role, found, table); !doubt.empty()) {
            doubts += (doubts.empty() ? "" : "; ") + doubt;
            example += std::format("{}{}=HEADER", example.empty() ? "" : ",", role.name);
        } else if (!found.empty()) {
            columns.byRole[role.name] = found.front();
        }
    }
    if (!doubts.empty()) {
        columns.doubt.emplace(
            std::format("In {}, {}.", name, doubts),
            std::format("Its columns are {}. Say which is which, with --columns {}.",
                        quotedList(table.headers), example));
    }
    return columns;
}

} // namespace cebag
