#pragma once

#include "core/networks/networks.h"
#include "core/risk/folds.h"
#include "core/stats/bootstrap.h"

namespace cebag {

/// The features and labels of a corpus. A sample's group is its source.
struct SpanData {
    networks::Recipe recipe;
    std::vector<networks::Sample> samples;
    std::vector<std::string> generators; ///< For each sample; may be empty texts.
};

/// An AUC over all words of all folds, with its interval over sources.
struct SpanFigure {
    std::string name;
    std::optional<Estimate> auc;
};

struct SpanStudy {
    int seeds = 1;
    /// Adds a logistic regression on single words, the GRU on words in a random order, and the GRU
    /// without each generator in turn.
    bool controls = false;
};

struct SpanFindings {
    std::vector<SpanFigure> figures; ///< The seeds first.
    Learnt learnt;                   ///< From all the samples, with seed 0.
};

/// Cross-validates by source. `onProgress` is called from several threads.
SpanFindings studySpans(const SpanData& data, const SpanStudy& study, const FoldOptions& options,
                        const std::function<void(double)>& onProgress);

} // namespace cebag
