#pragma once

#include "core/hub/hub.h"

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace cebag::hub {

inline constexpr std::string_view configName = "config.json";
inline constexpr std::string_view cardName = "README.md";

/// A file of a repository at one commit.
struct RepoFile {
    std::string name;
    std::uintmax_t size = 0;
    std::string gitSha1;
    std::string lfsSha256; ///< Empty unless the file is stored in Git LFS.
    std::string xetHash;   ///< Only kept for the Python client.

    /// The hash of the content, which also names it in the cache.
    const std::string& hash() const { return lfsSha256.empty() ? gitSha1 : lfsSha256; }
};

/// Whether the text is exactly `digits` lower-case hexadecimal digits.
bool isHex(std::string_view text, std::size_t digits);

/// Whether the name, joined to a folder, stays directly inside it on every system.
bool isPlainName(std::string_view name);

bool isWeights(std::string_view name);

/// The files to fetch, whose names are plain between their slashes. For a model, they are what the
/// engine reads: config.json first, the weights last. For a dataset, they are its card, and its
/// parquet files or else its lists and images; none if it has no list.
std::vector<RepoFile> selectFiles(const std::vector<RepoFile>& files, Kind kind);

} // namespace cebag::hub
