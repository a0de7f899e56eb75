#pragma once

#include "core/files/file.h"

#include <span>

/// The text of guidelines, papers and reports. Any of it may identify a patient.
namespace cebag {

/// A page, a row of a table, or what stands under one heading.
struct Section {
    std::string title; ///< What it is about, if the file says.
    std::string place; ///< "page 3" or "row 12, pmid 21645374"; may be empty.
    std::string text;
};

struct Document {
    std::vector<Section> sections; ///< Never empty.
    std::string omission;          ///< A sentence on any part that could not be read.
};

/// Reads PDF, Markdown, text, a table with a column of text, and a DICOM structured report or
/// encapsulated PDF. Throws an Error that starts with the file's path for anything else, and for a
/// file that holds no text.
Document readDocument(const File& file, const std::stop_token& stop = {});

/// `text`, and after it all that these files say. With a part missing, a report would seem not to
/// say what it does, so that is an Error too.
std::string withReports(std::string text, std::span<const std::filesystem::path> files);

} // namespace cebag
