#pragma once

#include "core/domain/run.h"
#include "core/extension/learnt_detector.h"

#include <mutex>
#include <stop_token>

/// From a run to what learners take, parted so that no image or patient is on both sides.
namespace cebag {

inline constexpr std::uint32_t foldCount = 5;

/// For each of the run's trials, the number of its group among those of the chosen trials, in order
/// of name. A trial with no group stands alone, and one that is not chosen gets 0.
std::vector<std::uint32_t> groupNumbers(const Run& run, std::span<const std::size_t> chosen);

using Scores = std::vector<std::optional<double>>;

/// What each trial holds under that name.
Scores storedScores(const Run& run, const std::string& detector);

bool anyIn(const Scores& scores);

/// The commonest reason that the trials give.
std::string whyNoScore(const Run& run, const std::string& detector);

/// It points into the trial. Empty if the trial has failed, or lacks one of the scores.
std::optional<Features> featuresOf(const Trial& trial, const std::vector<std::string>& inputs);

struct Specimen {
    std::size_t trial = 0;
    LearntDetector::Example example; ///< Its label counts only if it is labelled.
    bool labelled = false;
};

/// The trials that have features, in an order that does not depend on the run's. Throws an Error
/// that names an input which no trial has.
std::vector<Specimen> specimensOf(const Run& run, const std::vector<std::string>& inputs);

/// Every trial that has a label and has not failed, with no features.
std::vector<Specimen> labelledIn(const Run& run);

/// Those that are labelled.
std::vector<LearntDetector::Example> examplesIn(std::span<const Specimen> specimens);

struct FoldOptions {
    int threads = 0; ///< 0 for one a core. It changes no result.
    std::stop_token stop;
};

/// Calls `work` with each number below `count`, several at once. It throws what the first that
/// fails does.
void sideBySide(std::size_t count, const FoldOptions& options,
                const std::function<void(std::size_t)>& work);

/// Adds up how far each of several like pieces of work has got, from 0 to 1.
class SharedProgress {
public:
    /// `onProgress` may be empty.
    SharedProgress(std::size_t count, std::function<void(double)> onProgress)
        : shares_(count), onProgress_(std::move(onProgress)) {}

    std::function<void(double)> of(std::size_t piece);

private:
    std::mutex mutex_;
    std::vector<double> shares_;
    std::function<void(double)> onProgress_;
};

/// Calls `work` for each fold that holds a specimen, with the others' examples and its own
/// specimens. Several calls may run at once. It throws what the first fold that fails does.
void forEachFold(std::span<const Specimen> specimens, const FoldOptions& options,
                 const std::function<void(std::span<const LearntDetector::Example>,
                                          std::span<const Specimen>)>& work);

/// For each trial. Throws if any fold cannot be fitted: scoring only the others would take a fifth
/// of the cases away from every detector.
Scores outOfFold(const Run& run, const LearntDetector& learnt, const FoldOptions& options);

} // namespace cebag
