#include "core/learn/stack.h"

#include "core/domain/error.h"
#include "core/learn/experts.h"

#include <algorithm>
#include <array>
#include <format>
#include <map>
#include <ranges>
#include <set>

namespace cebag::learn {

namespace {

using Rows = std::vector<LogisticCase>;

constexpr std::size_t fewestOfEach = 10;
constexpr std::size_t fewestGroups = 8;
constexpr std::uint32_t innerFolds = 5;
/// Its inputs are few and go together, so it is held in firmly.
constexpr LogisticOptions stacking{.c = 0.1};

void requireEnough(Examples examples) {
    std::set<std::uint32_t> groups;
    std::size_t wrong = 0;
    for (const LearntDetector::Example& example : examples) {
        groups.insert(example.group);
        wrong += example.hallucinated ? 1 : 0;
    }
    if (std::min(wrong, examples.size() - wrong) < fewestOfEach || groups.size() < fewestGroups) {
        throw Error(std::format("It takes {} correct and {} hallucinated answers on {} images or "
                                "patients, besides those held out, to learn from.",
                                fewestOfEach, fewestOfEach, fewestGroups),
                    "Label more cases.");
    }
}

std::vector<Signal> signalsIn(const Rows& rows, const std::vector<std::string>& titles) {
    const auto count = static_cast<double>(rows.size());
    std::vector<Signal> signals;
    for (const std::string& title : titles) {
        std::vector<Forecast> values;
        Signal signal{title};
        for (const LogisticCase& row : rows) {
            values.push_back({row.inputs.at(signals.size()), row.positive});
            signal.mean += values.back().value / count;
        }
        double squares = 0;
        for (const Forecast& each : values) {
            squares += std::pow(each.value - signal.mean, 2);
        }
        if (!std::isfinite(squares)) {
            throw Error(std::format("The signal {} has values that are too large to weigh.", title),
                        "Mend them, or leave it out.");
        }
        const auto [lowest, highest] = std::ranges::minmax(values, {}, &Forecast::value);
        signal.lowest = lowest.value;
        signal.highest = highest.value;
        signal.gap = gapOf(values).value_or(0);
        // What varies only by rounding is constant.
        if (const double deviation = std::sqrt(squares / count);
            deviation > 1e-12 * std::abs(signal.mean)) {
            signal.deviation = deviation;
        } else {
            signal.highest = signal.mean = signal.lowest;
        }
        signals.push_back(signal);
    }
    return signals;
}

bool isConstant(const Signal& signal) {
    return signal.lowest == signal.highest;
}

std::vector<double> standardised(std::span<const double> values, std::span<const Signal> signals) {
    std::vector<double> scaled(values.size());
    std::ranges::transform(values, signals, scaled.begin(), [](double value, const Signal& signal) {
        return (value - signal.mean) / signal.deviation;
    });
    return scaled;
}

void standardise(Rows& rows, std::span<const Signal> signals) {
    for (LogisticCase& row : rows) {
        row.inputs = standardised(row.inputs, signals);
    }
}

/// An expert that has learnt nothing leans against the label of the group that is left out, since
/// that label is missing from its mean. A negative weight would turn this into a false skill.
Logistic fitTrusting(Rows rows, std::size_t experts) {
    Logistic fitted = fitLogistic(rows, stacking);
    for (std::size_t expert = 0; expert < experts;) {
        if (fitted.weights[expert] >= 0) {
            ++expert;
            continue;
        }
        for (LogisticCase& row : rows) {
            row.inputs[expert] = 0;
        }
        fitted = fitLogistic(rows, stacking);
        expert = 0;
    }
    return fitted;
}

} // namespace

std::vector<double> Stack::signalsOf(const Features& features) const {
    std::vector<double> values = experts ? opinionsOf(*experts, features) : std::vector<double>();
    values.insert(values.end(), features.inputs.begin(), features.inputs.end());
    return values;
}

double Stack::logitOf(std::span<const double> values) const {
    return regression.logit(standardised(values, signals));
}

Fitted fitExperts(Examples examples, Sources sources, const std::vector<std::string>& titles) {
    if (sources != Sources::Text && !haveStates(examples)) {
        throw Error("It takes the model's hidden states, which imported work and older runs lack.",
                    "Run the benchmark anew.");
    }
    const std::vector<LearntDetector::Example> kept = fewEnough(examples);
    requireEnough(kept);
    Fitted fitted{{expertsOn(kept, sources)}};
    Stack& stack = fitted.stack;
    Rows rows;
    for (const LearntDetector::Example& example : kept) {
        std::vector<double> values = heldOutOpinionsOf(*stack.experts, rows.size());
        values.insert(values.end(), example.inputs.begin(), example.inputs.end());
        rows.push_back({std::move(values), example.hallucinated});
    }
    std::vector<std::string> all = titlesOf(*stack.experts);
    all.insert(all.end(), titles.begin(), titles.end());
    stack.signals = signalsIn(rows, all);
    standardise(rows, stack.signals);
    stack.regression = fitTrusting(rows, fittedIn(*stack.experts));

    std::vector<std::uint32_t> folds(kept.size());
    for (std::size_t i = 1; i < kept.size(); ++i) {
        folds[i] = (folds[i - 1] + (kept[i].group == kept[i - 1].group ? 0 : 1)) % innerFolds;
    }
    for (std::uint32_t fold = 0; fold < innerFolds; ++fold) {
        Rows rest;
        for (std::size_t i = 0; i < rows.size(); ++i) {
            rest.insert(rest.end(), folds[i] == fold ? 0 : 1, rows[i]);
        }
        const Logistic without = fitTrusting(rest, fittedIn(*stack.experts));
        for (std::size_t i = 0; i < rows.size(); ++i) {
            if (folds[i] == fold) {
                fitted.validation.push_back(
                    {without.logit(rows[i].inputs), rows[i].positive, kept[i].group});
            }
        }
    }
    return fitted;
}

Fitted fitRegression(Examples training, Examples validation,
                     const std::vector<std::string>& titles) {
    requireEnough(training);
    Rows rows;
    for (const LearntDetector::Example& example : training) {
        rows.push_back({example.inputs, example.hallucinated});
    }
    const std::vector<Signal> signals = signalsIn(rows, titles);
    if (const auto constant = std::ranges::find_if(signals, isConstant);
        constant != signals.end()) {
        throw Error(std::format("The signal {} is constant: it is {} in every training case.",
                                constant->title, constant->mean),
                    "Check how it was measured, or name the other signals with --signals.");
    }
    standardise(rows, signals);
    Fitted best;
    std::optional<double> bestF1;
    for (const double c : {0.01, 0.1, 1.0, 10.0, 100.0}) {
        for (const bool balanced : {false, true}) {
            Fitted tried{{nullptr, signals, fitLogistic(rows, {c, balanced})}};
            std::vector<Forecast> risks;
            for (const LearntDetector::Example& example : validation) {
                const double logit = tried.stack.logitOf(example.inputs);
                tried.validation.push_back({logit, example.hallucinated, example.group});
                risks.push_back({sigmoid(logit), example.hallucinated});
            }
            if (const double f1 = metricsOf(risks, f1Threshold(risks)).f1.value_or(0);
                f1 > bestF1) {
                best = std::move(tried);
                bestF1 = f1;
            }
        }
    }
    return best;
}

std::vector<std::vector<LearntDetector::Example>> splitOf(Examples examples,
                                                          std::span<const double> shares) {
    using Counts = std::array<double, 2>; // Of correct and of hallucinated answers.
    requireEnough(examples);
    std::map<std::uint64_t, std::vector<LearntDetector::Example>> groups;
    for (const LearntDetector::Example& example : examples) {
        groups[shuffleKeyOf(example.group)].push_back(example);
    }
    std::vector<std::vector<LearntDetector::Example>> parts(shares.size());
    std::vector<Counts> have(shares.size());
    for (const std::vector<LearntDetector::Example>& group : groups | std::views::values) {
        Counts own{};
        for (const LearntDetector::Example& example : group) {
            ++own.at(example.hallucinated ? 1 : 0);
        }
        // It goes where the kinds of answer that it brings are furthest behind their share.
        const std::size_t part = std::ranges::min(
            std::views::iota(std::size_t{0}, shares.size()), {}, [&](std::size_t each) {
                return (own[0] * (have[each][0] + own[0] / 2) +
                        own[1] * (have[each][1] + own[1] / 2)) /
                       shares[each];
            });
        parts[part].insert(parts[part].end(), group.begin(), group.end());
        have[part] = {have[part][0] + own[0], have[part][1] + own[1]};
    }
    if (std::ranges::any_of(have, [](const Counts& part) { return std::ranges::min(part) < 2; })) {
        throw Error("The answers of one kind are on too few images or patients to hold some out.",
                    "Label more cases, on other images.");
    }
    return parts;
}

} // namespace cebag::learn
