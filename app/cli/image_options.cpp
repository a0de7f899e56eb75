#include "app/cli/image_options.h"

#include "core/files/file.h"
#include "core/imaging/study.h"

#include <format>

namespace cebag::cli {

namespace {

ImageOptions::Chosen sliceOf(const std::filesystem::path& root, std::optional<int> number) {
    const StudyIndex index = indexStudies({&root, 1}, {}, {});
    if (index.series.size() != 1) {
        throw Error(std::format("{} holds {} series, not one.", root.string(), index.series.size()),
                    "Give one image's file; 'cebag study --json' lists them.");
    }
    const std::vector<Slice>& slices = index.series.front().slices;
    if (number ? *number > std::ssize(slices) : slices.size() > 1) {
        throw Error(std::format("The series in {} has {} images.", root.string(), slices.size()),
                    std::format("Choose one with --frame, from 1 to {}.", slices.size()));
    }
    return {slices[static_cast<std::size_t>(number.value_or(1) - 1)].image, slices.size()};
}

} // namespace

std::vector<Option> ImageOptions::options() {
    return {
        {"--frame", "N", "Which frame of a file, or slice of a series, counted from 1", &frame_},
        {"--window", "W,L", "A width and a level, instead of the image's own", &window_}};
}

ImageOptions::Chosen ImageOptions::choose(const std::string& path) const {
    const std::optional<WindowSetting> window = window_ ? parseWindow(*window_) : std::nullopt;
    if (window_ && !window) {
        throw UsageError(std::format("'{}' is not a window.", *window_),
                         "Give a positive width and a level, as in --window 400,40.");
    }
    std::error_code absent;
    Chosen chosen = std::filesystem::is_directory(path, absent) || isNamedZip(path)
                        ? sliceOf(path, frame_)
                        : Chosen{withFrame(fileAt(path).image(), frame_.value_or(1) - 1)};
    chosen.image = withWindow(chosen.image, window);
    return chosen;
}

} // namespace cebag::cli
