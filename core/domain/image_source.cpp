#include "core/domain/image_source.h"

#include "core/domain/bytes.h"
#include "core/domain/error.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <format>

namespace cebag {

namespace {

std::optional<double> numberIn(std::string_view text) {
    const std::string bare(text.substr(std::min(text.size(), text.find_first_not_of(' '))));
    const char* end = bare.data() + bare.find_last_not_of(' ') + 1;
    double number = 0;
    const auto read = std::from_chars(bare.data(), end, number);
    return read.ec == std::errc() && read.ptr == end && std::isfinite(number)
               ? std::optional(number)
               : std::nullopt;
}

} // namespace

std::optional<WindowSetting> parseWindow(std::string_view text) {
    const std::size_t comma = text.find(',');
    if (comma == std::string_view::npos) {
        return std::nullopt;
    }
    const std::optional<double> width = numberIn(text.substr(0, comma));
    const std::optional<double> level = numberIn(text.substr(comma + 1));
    if (!width || !level || *width <= 0) {
        return std::nullopt;
    }
    return WindowSetting{*width, *level};
}

std::string toText(const WindowSetting& window) {
    // The space keeps a spreadsheet from reading "80,40" as one number.
    return std::format("{}, {}", window.width, window.level);
}

std::string stampOf(const std::filesystem::path& path) {
    std::error_code absent;
    const std::uintmax_t size = file_size(path, absent);
    return absent ? ""
                  : std::format("{} {}", size,
                                last_write_time(path, absent).time_since_epoch().count());
}

Source imageFile(const std::filesystem::path& path) {
    return std::make_shared<const ImageSource>(
        ImageSource{.name = path.string(),
                    .read = [path] { return readFile(path, imageFileLimit); },
                    .file = path,
                    .stamp = stampOf(path)});
}

void requireUnchanged(const ImageSource& source) {
    // If it has gone, reading it says so.
    if (const std::string now = stampOf(source.file); !now.empty() && now != source.stamp) {
        throw Error(std::format("{} has changed since it was opened.", source.name),
                    "Open it again.");
    }
}

Source withFrame(const Source& source, int frame) {
    if (source->frame == frame) {
        return source;
    }
    auto copy = std::make_shared<ImageSource>(*source);
    copy->frame = frame;
    return copy;
}

Source withWindow(const Source& source, const std::optional<WindowSetting>& window) {
    if (source->window == window) {
        return source;
    }
    auto copy = std::make_shared<ImageSource>(*source);
    copy->window = window;
    return copy;
}

bool sameFrame(const Source& a, const Source& b) {
    return a == b || (a->frame == b->frame && a->name == b->name && a->stamp == b->stamp);
}

bool sameImages(const Sources& a, const Sources& b) {
    return std::ranges::equal(a, b, [](const Source& x, const Source& y) {
        return sameFrame(x, y) && x->window == y->window;
    });
}

std::string shortName(const ImageSource& source) {
    return source.name.substr(source.name.find_last_of("/\\") + 1);
}

} // namespace cebag
