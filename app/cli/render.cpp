#include "app/cli/image_options.h"
#include "core/domain/bytes.h"
#include "core/files/save.h"
#include "core/imaging/png_encoder.h"
#include "core/imaging/raster.h"

#include <format>

namespace cebag::cli {

namespace fs = std::filesystem;

namespace {

/// A small compressed file may claim frames without end.
constexpr std::uintmax_t storedLimit = 4'000'000'000;

struct RenderCommand {
    std::string file;
    ImageOptions image;
    std::string out;
    std::string stored;
};

/// The input's own file, or a zip that it lies in, by whatever name or link.
bool holdsInput(const fs::path& output, const fs::path& input) {
    std::error_code absent;
    for (fs::path path = input; path.has_relative_path(); path = path.parent_path()) {
        if (fs::is_regular_file(path, absent) && fs::equivalent(path, output, absent)) {
            return true;
        }
    }
    return false;
}

void checkOutputs(const RenderCommand& arguments) {
    const auto& [file, image, out, stored] = arguments;
    if (out.empty() && stored.empty()) {
        throw UsageError("render has nothing to write.", "Give --out, --stored or both.");
    }
    if (fs::path(out).lexically_normal() == fs::path(stored).lexically_normal()) {
        throw UsageError("--out and --stored name the same file.", "Give each its own.");
    }
}

std::string storedValuesOf(const ImageSource& source) {
    std::string values;
    readStoredValues(source, [&](std::string_view frame) {
        if (values.size() + frame.size() > storedLimit) {
            throw Error(std::format("{} has over {} of stored values.", source.name,
                                    formatBytes(storedLimit)),
                        "Write its frames one by one with --frame and --out.");
        }
        values += frame;
    });
    return values;
}

void run(const RenderCommand& arguments) {
    checkOutputs(arguments);
    const Source source = arguments.image.choose(arguments.file).image;
    if (holdsInput(arguments.out, source->name) || holdsInput(arguments.stored, source->name)) {
        throw UsageError(std::format("The output would replace {}.", source->name),
                         "Give it another name.");
    }
    // Both are made first, so that a damaged file leaves neither.
    std::string png;
    if (!arguments.out.empty()) {
        const Image image = readImage(*source);
        png = encodePng(render(image, image.window));
    }
    if (!arguments.stored.empty()) {
        saveFile(arguments.stored, storedValuesOf(*source));
    }
    if (!arguments.out.empty()) {
        saveFile(arguments.out, png);
    }
}

} // namespace

Command renderCommand() {
    const auto arguments = std::make_shared<RenderCommand>();
    std::vector<Option> options{
        {"FILE", "", "DICOM, PNG, JPEG or TIFF, or a series' folder or zip", &arguments->file,
         true},
        {"--out", "F.png", "Write the windowed image, with no metadata", &arguments->out},
        {"--stored", "F.raw", "Write the stored values of all the file's frames, little-endian",
         &arguments->stored}};
    std::ranges::copy(arguments->image.options(), std::back_inserter(options));
    return {"render", "Write an image through its window, or its stored values", options,
            [arguments](const Registry& /*registry*/) { run(*arguments); }};
}

} // namespace cebag::cli
