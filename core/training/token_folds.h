#pragma once

#include "core/risk/folds.h"
#include "core/risk/token_labels.h"

/// Token detectors on a run, parted as the other learnt detectors are.
namespace cebag {

/// Answers are left out, group by group, beyond so many tokens, which bounds the memory.
inline constexpr std::size_t mostTrainingTokens = 50'000;
inline constexpr std::size_t fewestOfAKind = 5;

/// On all that teach. Throws an Error if there are too few of either kind.
Learnt fitOnAll(const Syllabus& syllabus, const TokenDetector& detector, Training training);

/// For each specimen. `onProgress` is called from several threads. Throws if any fold cannot be
/// fitted.
std::vector<Marks> marksOutOfFold(const Syllabus& syllabus, const TokenDetector& detector,
                                  const FoldOptions& options,
                                  const std::function<void(double)>& onProgress = {});

} // namespace cebag
