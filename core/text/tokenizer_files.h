#pragma once

#include "core/domain/model_format.h"

#include <nlohmann/json_fwd.hpp>

#include <filesystem>
#include <vector>

namespace cebag {

/// The files that hold a folder's vocabulary: tokenizer.json, or else a SentencePiece model, or
/// else vocab.json and merges.txt. Throws an Error if it has none of them.
std::vector<std::filesystem::path> tokenizerFilesOf(const std::filesystem::path& folder);

/// Whichever they are, in the form of a tokenizer.json.
nlohmann::json describeTokenizer(const std::filesystem::path& folder);

/// For a Llama, transformers goes by tokenizer_config.json, whatever tokenizer.json says. Empty
/// if that names another class of tokenizer.
std::optional<AddedSpace> addedSpaceOfLlama(const std::filesystem::path& folder);

} // namespace cebag
