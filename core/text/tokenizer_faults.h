#pragma once

#include "core/domain/error.h"
#include "core/json/json_file.h"

#include <format>

/// What can be wrong with a tokenizer of any kind. Private to this folder.
namespace cebag {

inline Error incomplete(const std::filesystem::path& file) {
    return {std::format("{} does not describe a whole tokenizer.", file.string()), fetchModelAgain};
}

inline Error unsupported(const std::filesystem::path& file, const std::string& feature) {
    return {std::format("{} uses {}, which this version does not support.", file.string(), feature),
            "Choose another model."};
}

inline Error lacking(const std::filesystem::path& file, const std::string& token) {
    return {std::format("{} lacks the token {}, which this model's prompts need.", file.string(),
                        token),
            "Check that the tokenizer belongs to this model."};
}

} // namespace cebag
