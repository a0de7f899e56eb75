#pragma once

#include "core/domain/run.h"
#include "core/extension/registry.h"

#include <array>

namespace cebag::test {

/// What a spreadsheet, a rich-text label or LaTeX would act on.
inline constexpr std::array awkwardTexts{
    "=1+1",        "-ve",     "NA", "<b>x</b>", "50% & more", "a_b", "\\input{x} #$^~",
    "[σ, λ] é 胸", "'q\"\n*2"};

/// The twelve built-in detectors.
Registry detectorPlugins();

/// A finished run with those detectors, graded labels and random scores, about three cases to an
/// image. The same size and seed give the same run.
Run madeUpRun(int cases, unsigned seed = 1);

/// Puts awkwardTexts into the first answers, the types, the header and some outside columns' names.
/// Also fails the last case, and reviews two.
void makeAwkward(Run& run);

} // namespace cebag::test
