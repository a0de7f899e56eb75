#pragma once

#include "core/domain/image_source.h"

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace cebag {

/// One question about one image, about several together, or about a passage of text.
struct Case {
    std::string id; ///< The public dataset's own id; empty for a user's case.
    Sources images; ///< Empty only if there is a passage.
    std::string question;
    std::optional<std::string> reference;
    std::string split;          ///< "test", "validation", "train", or empty.
    std::optional<bool> closed; ///< Whether the answer is one of a few, such as yes or no.
    std::string language;       ///< "en" or "zh" in a dataset that has several; else empty.
    /// What a user's table calls the case, or else its row. It may identify a patient, so it is
    /// only for the screen and the terminal.
    std::string ownId;
    /// Equal for the cases of one patient, where a user's table says so. As private as ownId.
    std::string patient;
    std::string type;      ///< The kind of question, as the dataset calls it; may be empty.
    std::string imageName; ///< What a public dataset calls the image; else empty.
    std::optional<std::string> answer; ///< Given by a user's table, to be scored.
    /// Text that the answer should rest on, such as a report; never the reference. The model reads
    /// it only if there is no image. As private as ownId.
    std::string passage;
};

struct SkippedRow {
    std::size_t row = 0; ///< Counted from 1; in a spreadsheet, as the spreadsheet counts.
    std::string reason;
    std::string file;     ///< Set if the dataset has several lists.
    std::string split;    ///< As in a Case, where it is known.
    std::string language; ///< Likewise.
};

struct Dataset {
    std::string name; ///< That of a user's table is its file's, and may identify a patient.
    std::vector<Case> cases;
    std::vector<SkippedRow> skipped;
};

} // namespace cebag
