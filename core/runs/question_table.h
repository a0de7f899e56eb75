#pragma once

#include "core/domain/case.h"
#include "core/identity/image_index.h"

#include <filesystem>
#include <optional>
#include <span>
#include <string>

namespace cebag {

struct AskedQuestion {
    struct Answer {
        std::string text;
        std::optional<double> score;
        std::string model;
        std::string settings;
    };

    Case source;
    /// Taken when it was answered, in case the files have gone since. May be empty.
    std::vector<std::string> imageIds;
    std::optional<int> placeInSeries; ///< Counted from 1.
    std::optional<Answer> answer;
};

/// A CSV that opens again as a dataset. It names images and evidence by id, and adds them to the
/// index. If `earlier` is such a table, all its rows and columns are kept, with the new answers in
/// place. Throws if it looks like one but cannot be read.
std::string questionTable(std::span<const AskedQuestion> questions, const ImageIndex& index,
                          const std::filesystem::path& earlier);

} // namespace cebag
