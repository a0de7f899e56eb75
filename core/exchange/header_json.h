#pragma once

#include "core/domain/run.h"

#include <filesystem>
#include <string>

namespace cebag::exchange {

/// As the metadata of an evidence table holds it.
std::string headerJson(const RunHeader& header);

/// Throws an Error that names the file if the text is damaged, or from a newer version.
RunHeader headerFromJson(const std::string& text, const std::filesystem::path& file);

} // namespace cebag::exchange
