#pragma once

#include "core/experiment/workshop.h"
#include "core/inference/protocol.h"
#include "core/spans/features.h"
#include "core/training/span_study.h"
#include "core/training/trained.h"

/// Training a detector, or calibrating ReWEIGH, from the window or the command line.
namespace cebag {

struct Lesson {
    std::string detector;
    /// For the span detector a table of labelled spans, and for any other a run.
    std::filesystem::path source;
    /// The rest is for the span detector.
    spans::FeatureSet features = spans::FeatureSet::Extended;
    std::string nli; ///< These two are folders or hub ids; empty for the usual one.
    std::string reader;
    SpanStudy study;
};

struct Taught {
    Trained trained;
    std::vector<SpanFigure> figures; ///< Out of fold. None for a calibration.
};

/// Told, from any thread, what is being done and how far that has got, from 0 to 1.
using OnTeaching = std::function<void(const std::string&, double)>;

/// The names that a lesson may have.
std::vector<std::string> teachable(const Registry& registry);

/// Any model that it needs is loaded on the calling thread. The span detector's features are kept
/// in the private index as they come, so a lesson that is stopped loses none.
Taught teach(const Lesson& lesson, const Workshop& workshop, const OnTeaching& onProgress);

/// Throws an Error if the guide cannot answer these cases, or could not be fairly compared on them
/// with plain decoding.
void requireFairTrial(const Trained& guide, std::span<const Trial> trials,
                      const Protocol& protocol);

} // namespace cebag
