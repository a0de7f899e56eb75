#pragma once

#include "app/cli/command.h"
#include "core/domain/image_source.h"

namespace cebag::cli {

/// --frame and --window, for every subcommand that takes images.
class ImageOptions {
public:
    /// They point into this object.
    std::vector<Option> options();

    struct Chosen {
        Source image;
        /// How many images the study has, if the path was a study's; else 0.
        std::size_t inStudy = 0;
    };

    /// The image that the options choose in a file, or in the folder or zip of one series.
    Chosen choose(const std::string& path) const;

private:
    Option::Count frame_;
    std::optional<std::string> window_;
};

} // namespace cebag::cli
