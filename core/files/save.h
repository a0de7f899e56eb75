#pragma once

#include <filesystem>
#include <string_view>

namespace cebag {

enum class Readers { Usual, Owner };

/// Replaces the file only once the new one is whole. Throws an Error that names it.
void saveFile(const std::filesystem::path& path, std::string_view bytes,
              Readers readers = Readers::Usual);

} // namespace cebag
