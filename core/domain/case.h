#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace cebag {

/// Where an encoded image comes from. Cases hold sources rather than pixels, so that a dataset's
/// memory does not grow with its images; cases on one image share one source.
struct ImageSource {
    /// For the screen and for errors. It may identify a patient, so it never enters an export.
    std::string name;
    /// Returns the encoded bytes or throws an Error. Safe to call from any thread.
    std::function<std::string()> read;
};

std::shared_ptr<const ImageSource> imageFile(const std::filesystem::path& path);

/// The name without its folders, where there is little room.
std::string shortName(const ImageSource& source);

/// One question about one image.
struct Case {
    std::string id; ///< The public dataset's own id; empty for a user's case.
    std::shared_ptr<const ImageSource> image;
    std::string question;
    std::optional<std::string> reference;
    std::string split;          ///< "test", "train", or empty.
    std::optional<bool> closed; ///< Whether the reference is yes or no.
};

struct SkippedRow {
    std::size_t row = 0; ///< Counted from 1.
    std::string reason;
};

struct Dataset {
    std::string name;
    std::vector<Case> cases;
    std::vector<SkippedRow> skipped;
};

} // namespace cebag
