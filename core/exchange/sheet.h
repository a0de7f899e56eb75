#pragma once

#include "core/exchange/input.h"
#include "core/exchange/notes.h"

namespace cebag::exchange {

/// What the files say of one case. It is as private as they are.
struct Entry {
    std::size_t row = 0;
    std::string id; ///< Empty if it has none.
    /// None is empty but the answer. Beside the roles, there are "fault", our own words for why it
    /// has no answer, and a request's "prompt" and the images that it has "shown".
    Cells cells;
    std::optional<Label> label;
    std::optional<bool> review;
    std::map<std::string, Score> scores;

    bool has(std::string_view role) const { return cells.contains(role); }
    std::string_view operator[](std::string_view role) const;
    /// For notes: its id, or else its row.
    std::string name() const;
};

/// The cases of one file, or of several that have been joined, whatever their form was.
struct Sheet {
    std::filesystem::path path;
    Kind kind = Kind::Plain;
    std::string prefix;
    std::vector<Entry> entries; ///< No two have the same id.
    std::vector<std::string> detectors;
    bool hasIds = false;
    bool idsArePlaces = false; ///< They are the authors' img_idx.
    bool hasAnswers = false;
    std::string labelling;           ///< Its title; empty if there are no labels.
    std::optional<RunHeader> header; ///< From our evidence table.
};

/// A sheet for each input. Throws if no input has a column that the options name.
std::vector<Sheet> sheetsOf(std::vector<Input> inputs, const ImportOptions& options, Notes& notes);

/// Joins them by id.
Sheet joined(std::vector<Sheet> sheets, Notes& notes);

/// "question" or "answer" if both have one and they differ; else empty.
std::string differenceBetween(const Entry& one, const Entry& other);

} // namespace cebag::exchange
