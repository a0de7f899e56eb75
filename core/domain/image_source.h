#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cebag {

/// A window as users give it, in the image's units.
struct WindowSetting {
    double width = 0;
    double level = 0;

    bool operator==(const WindowSetting&) const = default;
};

/// Reads "80,40". Empty unless these are two finite numbers and the width is positive.
std::optional<WindowSetting> parseWindow(std::string_view text);
/// The same form, which reads back exactly.
std::string toText(const WindowSetting& window);

inline constexpr std::uintmax_t imageFileLimit = 1'000'000'000;

/// Where an encoded image comes from. Cases hold sources rather than pixels, so that a dataset's
/// memory does not grow with its images; cases on one image share one source.
struct ImageSource {
    /// Its path, which may pass through a zip, or else a description. It is for the screen and for
    /// errors: it may identify a patient, so it never enters an export.
    std::string name;
    /// Returns the encoded bytes or throws an Error. Safe to call from any thread.
    std::function<std::string()> read;
    /// Set if those bytes are a plain file, of which a decoder may then read only a part.
    std::filesystem::path file;
    int frame = 0; ///< Counted from 0.
    /// Replaces the image's own window, for the model too.
    std::optional<WindowSetting> window;
    /// Tells this file from another that comes to have its name, as the next disc's does. Empty
    /// if it has no path.
    std::string stamp;
};

using Source = std::shared_ptr<const ImageSource>;
using Sources = std::vector<Source>;

Source imageFile(const std::filesystem::path& path);
/// Throws an Error if the plain file behind the source is no longer the one that was opened.
void requireUnchanged(const ImageSource& source);
/// A plain file's size and time; empty if there is none.
std::string stampOf(const std::filesystem::path& path);

/// These return the source itself if nothing changes.
Source withFrame(const Source& source, int frame);
Source withWindow(const Source& source, const std::optional<WindowSetting>& window);

/// Whether they are the same frame of the same file, through whatever windows.
bool sameFrame(const Source& a, const Source& b);
/// Whether a model would get the same of both: the same frames through the same windows.
bool sameImages(const Sources& a, const Sources& b);

/// The name without its folders, where there is little room.
std::string shortName(const ImageSource& source);

} // namespace cebag
