#include "core/runs/question_table.h"

#include "core/identity/ids.h"
#include "core/runs/csv.h"
#include "core/runs/image_cells.h"
#include "core/tables/cells.h"

#include <algorithm>
#include <array>
#include <format>
#include <map>

namespace cebag {

namespace {

using Cells = std::map<std::string, std::string>; ///< By header.

class Sheet {
public:
    explicit Sheet(const std::filesystem::path& earlier) {
        const auto tables = attempt([&] { return readTables(File(earlier)); });
        if (!tables.ok() && looksLikeOurTable(File(earlier))) {
            throw Error("The questions that were saved there earlier cannot be read, so they were "
                        "not replaced. " +
                            tables.error().cause(),
                        tables.error().nextStep() + " Or save under another name.");
        }
        // Any other file is one that the user has agreed to replace.
        if (!tables.ok() || std::ranges::count(tables.value().front().headers, formatHeader) == 0) {
            return;
        }
        const Table& table = tables.value().front();
        for (std::size_t column = 0; column < table.headers.size(); ++column) {
            if (std::ranges::count(headers_, table.headers[column]) == 0) {
                addUsersColumn(table, column);
            }
        }
        for (const Row& row : table.rows) {
            Cells& cells = rows_.emplace_back();
            for (std::size_t column = 0; column < table.headers.size(); ++column) {
                cells[table.headers[column]] = row[column];
            }
            places_.emplace(cells["id"], rows_.size() - 1);
        }
    }

    /// Over the row of the same id, if there is one.
    void put(const Cells& cells) {
        const auto [place, added] = places_.emplace(cells.at("id"), rows_.size());
        Cells& row = added ? rows_.emplace_back() : rows_[place->second];
        for (const auto& [header, cell] : cells) {
            row[header] = cell;
            if (std::ranges::count(headers_, header) == 0) {
                headers_.push_back(header);
            }
        }
    }

    std::string bytes() {
        CsvWriter csv;
        for (const std::string& header : headers_) {
            csv.text(header);
        }
        csv.endRow();
        for (std::size_t index = 0; Cells& row : rows_) {
            row[std::string(formatHeader)] = std::to_string(tableFormat);
            for (const std::string& header : headers_) {
                // Our own numbers are never negative, so they pass as text unchanged.
                const auto number = negatives_.find({index, header});
                if (number == negatives_.end()) {
                    csv.text(row[header]);
                } else {
                    csv.number(number->second);
                }
            }
            ++index;
            csv.endRow();
        }
        return csv.bytes();
    }

private:
    void addUsersColumn(const Table& table, std::size_t column) {
        headers_.push_back(table.headers[column]);
        const Numbers numbers = numbersIn(table, column);
        for (std::size_t index = 0; index < table.rows.size(); ++index) {
            const std::optional<double>& number = numbers.values[index];
            if (number && table.rows[index][column].starts_with('-')) {
                negatives_[{index, headers_.back()}] = *number;
            }
        }
    }

    std::vector<std::string> headers_{"id",
                                      "image",
                                      "window",
                                      "question",
                                      "reference",
                                      "model_answer",
                                      "cebag",
                                      "model",
                                      "settings",
                                      "place_in_series",
                                      std::string(formatHeader)};
    std::vector<Cells> rows_;
    std::map<std::string, std::size_t> places_;
    /// In the user's columns, by row and header. As text they would get an apostrophe.
    std::map<std::pair<std::size_t, std::string>, double> negatives_;
};

/// Gives each image its id once.
class ImageIds {
public:
    explicit ImageIds(const ImageIndex& index) : index_(&index) {}

    /// Empty for an image that has never been readable.
    const std::string& of(const Source& image, const std::string& earlier) {
        std::string& id = known_[{image->name, image->stamp, image->frame}];
        if (id.empty()) {
            id = index_->add(image, earlier);
        }
        return id;
    }

private:
    const ImageIndex* index_;
    std::map<std::tuple<std::string, std::string, int>, std::string> known_;
};

Cells cellsOf(const AskedQuestion& asked, ImageIds& ids) {
    const Sources& sources = asked.source.images;
    std::vector<std::string> each;
    each.reserve(sources.size());
    for (std::size_t i = 0; i < sources.size(); ++i) {
        each.push_back(ids.of(sources[i], i < asked.imageIds.size() ? asked.imageIds[i] : ""));
    }
    const std::string images = joinedItems(each);
    const std::string windows = windowsOf(sources);
    const bool allKnown = std::ranges::count(each, "") == 0;
    const std::string passage = passageId(asked.source.passage);
    // With only some of its images, it would open again as another case.
    Cells cells{{"id", caseId(std::array{images, windows + passage, asked.source.question})},
                {"image", allKnown ? images : ""},
                {"window", windows},
                {"question", asked.source.question}};
    // Without its image, the evidence would stand in for it.
    if (!passage.empty() && allKnown) {
        cells["evidence"] = passage;
    }
    if (asked.source.reference) {
        cells["reference"] = *asked.source.reference;
    }
    if (asked.placeInSeries) {
        cells["place_in_series"] = std::to_string(*asked.placeInSeries);
    }
    if (const auto& answer = asked.answer) {
        cells.insert({{"model_answer", answer->text},
                      {"cebag", answer->score ? std::format("{}", *answer->score) : ""},
                      {"model", answer->model},
                      {"settings", answer->settings}});
    }
    return cells;
}

} // namespace

std::string questionTable(std::span<const AskedQuestion> questions, const ImageIndex& index,
                          const std::filesystem::path& earlier) {
    Sheet sheet(earlier);
    ImageIds ids(index);
    for (const AskedQuestion& asked : questions) {
        if (const std::string& text = asked.source.passage; !text.empty()) {
            index.rememberPassages({{passageId(text), text}});
        }
        sheet.put(cellsOf(asked, ids));
    }
    return sheet.bytes();
}

} // namespace cebag
