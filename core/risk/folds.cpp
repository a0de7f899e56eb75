#include "core/risk/folds.h"

#include "core/tables/table.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <numeric>
#include <thread>

namespace cebag {

namespace {

/// Groups are numbered over them all, so that a case keeps its fold while a run goes on.
std::vector<Specimen> everyTrial(const Run& run) {
    std::vector<std::size_t> all(run.trials.size());
    std::iota(all.begin(), all.end(), 0);
    const std::vector<std::uint32_t> groups = groupNumbers(run, all);
    std::vector<Specimen> specimens;
    for (const std::size_t i : all) {
        const Trial& trial = run.trials[i];
        const std::optional<bool> wrong = labelOf(run.header, trial).value_or(Label()).hallucinated;
        const std::string_view reference = trial.reference ? *trial.reference : std::string_view();
        specimens.push_back(
            {i,
             {{}, wrong == true, groups[i], reference.substr(0, reference.find(itemSeparator))},
             wrong && trial.failure.empty()});
    }
    return specimens;
}

} // namespace

std::vector<std::uint32_t> groupNumbers(const Run& run, std::span<const std::size_t> chosen) {
    const auto nameOf = [&](std::size_t index) {
        const Trial& trial = run.trials[index];
        return std::pair<bool, std::string_view>(trial.group.empty(),
                                                 trial.group.empty() ? trial.id : trial.group);
    };
    std::vector<std::size_t> sorted(chosen.begin(), chosen.end());
    std::ranges::sort(sorted, {}, nameOf);
    std::vector<std::uint32_t> numbers(run.trials.size());
    for (std::size_t i = 1; i < sorted.size(); ++i) {
        numbers[sorted[i]] =
            numbers[sorted[i - 1]] + (nameOf(sorted[i]) == nameOf(sorted[i - 1]) ? 0 : 1);
    }
    return numbers;
}

Scores storedScores(const Run& run, const std::string& detector) {
    Scores scores(run.trials.size());
    std::ranges::transform(run.trials, scores.begin(), [&](const Trial& trial) {
        const auto score = trial.scores.find(detector);
        return score == trial.scores.end() ? std::nullopt : score->second.value;
    });
    return scores;
}

bool anyIn(const Scores& scores) {
    return std::ranges::any_of(scores, [](const auto& score) { return score.has_value(); });
}

std::string whyNoScore(const Run& run, const std::string& detector) {
    std::map<std::string, std::size_t> reasons;
    for (const Trial& trial : run.trials) {
        const auto score = trial.scores.find(detector);
        if (score != trial.scores.end() && !score->second.reason.empty()) {
            ++reasons[score->second.reason];
        }
    }
    const auto commonest =
        std::ranges::max_element(reasons, {}, [](const auto& reason) { return reason.second; });
    return commonest == reasons.end() ? "It has not scored any case." : commonest->first;
}

std::optional<Features> featuresOf(const Trial& trial, const std::vector<std::string>& inputs) {
    Features features{.question = trial.question, .seen = trial.seen.get()};
    for (const std::string& name : inputs) {
        const auto score = trial.scores.find(name);
        const std::optional<double> value =
            score == trial.scores.end() ? std::nullopt : score->second.value;
        if (!value) {
            return std::nullopt;
        }
        features.inputs.push_back(*value);
    }
    return trial.failure.empty() && (trial.seen || !inputs.empty()) ? std::optional(features)
                                                                    : std::nullopt;
}

std::vector<Specimen> specimensOf(const Run& run, const std::vector<std::string>& inputs) {
    for (const std::string& name : inputs) {
        if (!anyIn(storedScores(run, name))) {
            throw Error("It is learnt from " + name + ", which has no scores.",
                        whyNoScore(run, name));
        }
    }
    std::vector<Specimen> specimens;
    for (Specimen& specimen : everyTrial(run)) {
        if (std::optional<Features> features = featuresOf(run.trials[specimen.trial], inputs)) {
            static_cast<Features&>(specimen.example) = std::move(*features);
            specimens.push_back(std::move(specimen));
        }
    }
    // A fit may depend on the order of its examples.
    std::ranges::sort(specimens, {}, [&](const Specimen& each) {
        return std::tie(each.example.inputs, each.example.hallucinated, run.trials[each.trial].id);
    });
    return specimens;
}

std::vector<Specimen> labelledIn(const Run& run) {
    std::vector<Specimen> specimens = everyTrial(run);
    std::erase_if(specimens, [](const Specimen& each) { return !each.labelled; });
    return specimens;
}

std::vector<LearntDetector::Example> examplesIn(std::span<const Specimen> specimens) {
    std::vector<LearntDetector::Example> examples;
    for (const Specimen& specimen : specimens) {
        if (specimen.labelled) {
            examples.push_back(specimen.example);
        }
    }
    return examples;
}

void sideBySide(std::size_t count, const FoldOptions& options,
                const std::function<void(std::size_t)>& work) {
    std::vector<std::exception_ptr> failures(count);
    std::atomic<std::size_t> next = 0;
    const auto takeWork = [&] {
        for (std::size_t number = next++; number < count; number = next++) {
            try {
                throwIfStopped(options.stop);
                work(number);
            } catch (...) {
                failures[number] = std::current_exception();
            }
        }
    };
    {
        const std::size_t threads = options.threads > 0 ? static_cast<std::size_t>(options.threads)
                                                        : std::thread::hardware_concurrency();
        std::vector<std::jthread> helpers;
        while (helpers.size() + 1 < std::min(threads, count)) {
            helpers.emplace_back(takeWork);
        }
        takeWork();
    }
    for (const std::exception_ptr& failure : failures) {
        if (failure) {
            std::rethrow_exception(failure);
        }
    }
}

std::function<void(double)> SharedProgress::of(std::size_t piece) {
    return [this, piece](double share) {
        const std::scoped_lock lock(mutex_);
        shares_.at(piece) = share;
        if (onProgress_) {
            onProgress_(std::reduce(shares_.begin(), shares_.end()) /
                        static_cast<double>(shares_.size()));
        }
    };
}

void forEachFold(std::span<const Specimen> specimens, const FoldOptions& options,
                 const std::function<void(std::span<const LearntDetector::Example>,
                                          std::span<const Specimen>)>& work) {
    sideBySide(foldCount, options, [&](std::size_t fold) {
        std::vector<Specimen> held;
        std::vector<Specimen> rest;
        std::ranges::partition_copy(
            specimens, std::back_inserter(held), std::back_inserter(rest),
            [&](const Specimen& each) { return each.example.group % foldCount == fold; });
        if (!held.empty()) {
            work(examplesIn(rest), held);
        }
    });
}

Scores outOfFold(const Run& run, const LearntDetector& learnt, const FoldOptions& options) {
    Scores scores(run.trials.size());
    forEachFold(
        specimensOf(run, learnt.inputs()), options,
        [&](std::span<const LearntDetector::Example> examples, std::span<const Specimen> held) {
            const LearntDetector::Scorer scorer = learnt.fit(examples);
            for (const Specimen& specimen : held) {
                throwIfStopped(options.stop);
                if (const double score = scorer(specimen.example); std::isfinite(score)) {
                    scores[specimen.trial] = score;
                }
            }
        });
    return scores;
}

} // namespace cebag
