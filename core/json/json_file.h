#pragma once

#include <nlohmann/json_fwd.hpp>

#include <filesystem>
#include <string_view>

namespace cebag {

/// Parses JSON that came from `file`, or throws an Error that names it and ends with `nextStep`.
nlohmann::json parseJson(std::string_view text, const std::filesystem::path& file,
                         const std::string& nextStep);

/// The same for a whole file of at most 256 MB.
nlohmann::json readJson(const std::filesystem::path& file, const std::string& nextStep);

/// The next step when one of a model's files is damaged.
inline constexpr const char* fetchModelAgain = "Download or copy the model again.";

} // namespace cebag
