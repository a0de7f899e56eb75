#pragma once

#include "core/tables/table.h"
#include "plugins/datasets/image_finder.h"

namespace cebag::datasets {

/// An image as a row gives it.
struct ImageChoice {
    std::string name;
    Source embedded; ///< In place of a name.
    std::optional<int> frame;
    std::optional<WindowSetting> window;
};

/// A row on its way to being a case, before its images have been looked for.
struct Draft {
    Draft(const Row& source, std::string_view question, std::string_view reference);

    std::size_t row;
    std::string list; ///< As SkippedRow::file.
    std::string fault;
    Case item;
    std::vector<ImageChoice> images;
};

std::vector<ImageChoice> imagesIn(const Row& row, std::size_t column);

/// Each draft becomes a case, or a skipped row with its reason.
Dataset assemble(std::string name, std::vector<Draft> drafts, ImageFinder finder,
                 const std::stop_token& stop);

} // namespace cebag::datasets
