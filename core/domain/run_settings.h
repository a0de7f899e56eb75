#pragma once

#include "core/domain/run.h"

namespace cebag {

/// RunHeader::settings: all that decides a run's numbers.
using Settings = std::map<std::string, std::string>;

/// The keys that are read back in several places. They are stored, so they never change.
namespace setting {

inline constexpr const char* cases = "cases";
inline constexpr const char* weights = "weights";
inline constexpr const char* device = "device";
inline constexpr const char* precision = "precision";
inline constexpr const char* threads = "threads";
inline constexpr const char* blockSize = "block size";
inline constexpr const char* numerics = "numerics";
inline constexpr const char* maxNewTokens = "max new tokens";
inline constexpr const char* draws = "draws";
inline constexpr const char* seed = "seed";
inline constexpr const char* nliModel = "NLI model";
inline constexpr const char* nliWeights = "NLI weights";
inline constexpr const char* embedder = "sentence model";
inline constexpr const char* embedderWeights = "sentence weights";
inline constexpr const char* audit = "audit"; ///< A digest of its rules, models and library.
inline constexpr const char* auditNliModel = "audit's NLI model";
inline constexpr const char* auditEmbedder = "audit's sentence model";
inline constexpr const char* library = "library";
inline constexpr const char* spanDetector = "span detector"; ///< By a digest of its file.
inline constexpr const char* traces = "version of the traces";
inline constexpr const char* guide = "guide"; ///< Likewise.

} // namespace setting

/// Empty if there is no such setting.
std::string settingIn(const RunHeader& header, const std::string& name);

/// A sentence for each setting that both have and that differs; empty if none does. The last two
/// say where each is from: "in the run", "now".
std::string differences(const Settings& first, const Settings& second, const std::string& ofFirst,
                        const std::string& ofSecond);

} // namespace cebag
