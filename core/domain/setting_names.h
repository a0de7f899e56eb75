#pragma once

/// The keys of RunHeader::settings that are read back. They are stored, so they never change.
namespace cebag::setting {

inline constexpr const char* cases = "cases";
inline constexpr const char* draws = "draws";
inline constexpr const char* seed = "seed";
inline constexpr const char* nliModel = "NLI model";
inline constexpr const char* nliWeights = "NLI weights";

} // namespace cebag::setting
