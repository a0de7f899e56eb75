#include "core/learn/familiarity.h"
#include "core/risk/assessment.h"
#include "core/risk/bases.h"

#include <algorithm>
#include <format>
#include <mutex>
#include <set>

namespace cebag {

namespace {

using Names = std::vector<std::string>;

Shortfall shortfallOf(std::span<const LearntDetector::Example> examples) {
    const auto lack = [](std::size_t have, std::size_t want) {
        return want - std::min(have, want);
    };
    std::set<std::uint32_t> groups;
    std::size_t wrong = 0;
    for (const LearntDetector::Example& example : examples) {
        groups.insert(example.group);
        wrong += example.hallucinated ? 1 : 0;
    }
    Shortfall shortfall{.labelled = examples.size(),
                        .hallucinated = lack(wrong, Shortfall::fewestOfEach),
                        .correct = lack(examples.size() - wrong, Shortfall::fewestOfEach),
                        .groups = lack(groups.size(), Shortfall::fewestGroups)};
    shortfall.cases = std::max({lack(examples.size(), Shortfall::fewestCases),
                                shortfall.hallucinated + shortfall.correct, shortfall.groups});
    return shortfall;
}

void requireEnough(const Shortfall& shortfall, const RunHeader& header) {
    if (shortfall.any()) {
        throw Error(
            describe(shortfall, header.groupedBy),
            "Label or review more answers. With fewer, a model would look surer than it is.");
    }
}

/// A table that has most of the four signals, under any of their usual names, is meant to have all.
void requireAllOfFour(const Names& columns) {
    const std::array<std::set<std::string>, 4> usual{
        {{"avg_prob", "token_uncertainty"},
         {"disagreement", "self_consistency", "self_consistency_disagreement"},
         {"cluster_entropy", "semantic_entropy"},
         {"ungrounded", "groundedness", "evidence_consistency"}}};
    Names missing;
    for (const std::set<std::string>& names : usual) {
        if (std::ranges::none_of(columns, [&](const auto& name) { return names.contains(name); })) {
            missing.push_back(
                basis::fourSignals().at(static_cast<std::size_t>(&names - usual.data())));
        }
    }
    if (missing.size() == 1) {
        throw Error(
            std::format("Three of the four signals are there, and {} is missing.", missing[0]),
            "Add it, or name the others with --signals to fit without it.");
    }
}

Names scoresOf(const Run& run, const Registry& registry) {
    Names names = run.header.detectors;
    std::erase_if(names, [&](const std::string& name) {
        return !anyIn(storedScores(run, name)) || registry.findTokenDetector(name) ||
               std::ranges::count(registry.learntDetectors, name,
                                  [](const auto& learnt) { return learnt->info().name; }) > 0;
    });
    // Nobody gave this one, so it is no fault if every answer is one word.
    if (const Scores lengths = storedScores(run, "length");
        std::ranges::count(lengths, lengths.front()) == std::ssize(lengths)) {
        std::erase(names, "length");
    }
    if (names.empty()) {
        throw Error("There is no score to learn from.", "Give a run, or a table with scores.");
    }
    requireAllOfFour(names);
    return names;
}

void chooseBasis(RiskModel& model, const Run& run, const FitOptions& options,
                 const Registry& registry) {
    const bool hasStates = std::ranges::any_of(
        run.trials, [](const Trial& trial) { return trial.seen && trial.seen->evidence.states; });
    for (const std::string& name : options.signals) {
        if (registry.findTokenDetector(name)) {
            throw Error(std::format("The scores of {} were learnt from this run's labels, so no "
                                    "part of it would be held out.",
                                    name),
                        "Leave it out of the signals.");
        }
    }
    if (options.basis == basis::fourSignal) {
        model.basis = basis::fourSignal;
        model.inputs = basis::fourSignals();
    } else if (options.basis == basis::fused || (hasStates && options.signals.empty())) {
        model.basis = basis::fused;
        model.inputs = basis::cheapScores();
    } else {
        model.basis = basis::scores;
        model.inputs = options.signals.empty() ? scoresOf(run, registry) : options.signals;
    }
}

/// A few gaps leave out their cases. Many would leave a model of some other population.
void checkGaps(Assessment& assessment, const Names& inputs, std::size_t complete) {
    const Run& run = *assessment.run;
    const std::vector<Specimen> labelled = labelledIn(run);
    if (complete == labelled.size()) {
        return;
    }
    const auto gapsIn = [&](const std::string& name) {
        return std::ranges::count_if(labelled, [&](const Specimen& each) {
            return !featuresOf(run.trials[each.trial], {name});
        });
    };
    const std::string worst = std::ranges::max(inputs, {}, gapsIn);
    const std::string gaps = std::format("{} of {} labelled answers lack a signal, most often {}.",
                                         labelled.size() - complete, labelled.size(), worst);
    if (10 * complete < 9 * labelled.size()) {
        throw Error(gaps + ' ' + whyNoScore(run, worst),
                    "Fill it in, or name the other signals with --signals.");
    }
    assessment.notes.push_back(gaps + " They are left out.");
}

Origin originOf(const Run& run, std::span<const Specimen> specimens, const Names& inputs,
                const Registry& registry) {
    const RunHeader& header = run.header;
    Origin origin{header.dataset,
                  header.model,
                  header.caveat,
                  header.protocol,
                  header.labelling ? header.labelling->title : "review",
                  header.groupedBy,
                  header.settings,
                  settingIn(header, setting::cases),
                  specimens.size()};
    std::set<std::uint32_t> groups;
    for (const Specimen& specimen : specimens) {
        groups.insert(specimen.example.group);
        origin.hallucinated += specimen.example.hallucinated ? 1 : 0;
        origin.givenAnswers = run.trials[specimen.trial].givenAnswer.has_value();
    }
    origin.groups = groups.size();
    const auto reviewed = std::ranges::count_if(
        specimens, [&](const Specimen& each) { return run.trials[each.trial].review.has_value(); });
    if (header.labelling && reviewed > 0) {
        origin.labeller += std::format(", {} reviewed", reviewed);
    }
    const auto takes = [&](bool Needs::* need) {
        return std::ranges::any_of(inputs, [&](const std::string& name) {
            return registry.findDetector(name).value_or(DetectorInfo()).needs.*need;
        });
    };
    const bool draws = takes(&Needs::draws);
    const bool signals = takes(&Needs::signals);
    for (const auto& [name, matters] : {std::pair(setting::cases, false),
                                        {setting::seed, false},
                                        {setting::device, false},
                                        {setting::threads, false},
                                        {setting::blockSize, false},
                                        {setting::numerics, false},
                                        {setting::maxNewTokens, false},
                                        {setting::draws, draws},
                                        {setting::nliModel, draws || signals},
                                        {setting::nliWeights, draws || signals},
                                        {setting::embedder, signals},
                                        {setting::embedderWeights, signals}}) {
        if (!matters) {
            origin.settings.erase(name);
        }
    }
    return origin;
}

/// With each calibrator fitted to the validation cases alone.
std::vector<AssessedCase> assess(const learn::Fitted& fitted, std::span<const Specimen> held) {
    std::vector<Calibrator> calibrators;
    std::ranges::transform(Calibrator::kinds, std::back_inserter(calibrators),
                           [&](auto kind) { return fitCalibrator(kind, fitted.validation); });
    const Calibrator best = bestCalibrator(fitted.validation);
    std::vector<AssessedCase> cases;
    for (const auto& [trial, example, labelled] : held) {
        AssessedCase& each = cases.emplace_back(trial, Reading{fitted.stack.signalsOf(example)},
                                                example.hallucinated);
        const double logit = each.reading.logit = fitted.stack.logitOf(each.reading.signals);
        each.reading.advice.risk = each.reading.risk = best.risk(logit);
        std::ranges::transform(calibrators, each.risks.begin(),
                               [&](const Calibrator& one) { return one.risk(logit); });
    }
    return cases;
}

learn::Fitted fitInFolds(Assessment& assessment, std::span<const Specimen> specimens,
                         const Names& titles, const FoldOptions& options) {
    learn::Fitted whole = fitExperts(examplesIn(specimens), learn::Sources::Both, titles);
    std::mutex mutex;
    forEachFold(specimens, options, [&](learn::Examples rest, std::span<const Specimen> held) {
        const auto cases = assess(fitExperts(rest, learn::Sources::Both, titles), held);
        const std::scoped_lock lock(mutex);
        assessment.cases.insert(assessment.cases.end(), cases.begin(), cases.end());
    });
    return whole;
}

/// The AUROC of the learnt control, in the same folds.
std::optional<double> controlOf(const Assessment& assessment, const Registry& registry,
                                const FoldOptions& options) {
    for (const auto& learnt : registry.learntDetectors) {
        if (learnt->info().name == basis::control) {
            const Scores scores = outOfFold(*assessment.run, *learnt, options);
            return aurocOf(assessment.forecasts(
                [&](const AssessedCase& each) { return scores[each.trial].value_or(0); }));
        }
    }
    return std::nullopt;
}

learn::Fitted fitOnSplit(Assessment& assessment, std::span<const Specimen> specimens,
                         const Names& titles) {
    const auto parts = learn::splitOf(examplesIn(specimens), basis::splitShares);
    learn::Fitted fitted = learn::fitRegression(parts[0], parts[1], titles);
    std::set<std::uint32_t> tested;
    for (const LearntDetector::Example& example : parts[2]) {
        tested.insert(example.group);
    }
    std::vector<Specimen> held;
    std::ranges::copy_if(specimens, std::back_inserter(held),
                         [&](const Specimen& each) { return tested.contains(each.example.group); });
    assessment.cases = assess(fitted, held);
    return fitted;
}

double thresholdOf(Forecasts risks, std::optional<double> coverage, Names& notes) {
    constexpr double usualCoverage = 0.8;
    constexpr double evenOdds = 0.5;
    const double threshold = abstentionThreshold(risks, coverage.value_or(usualCoverage));
    if (coverage || threshold <= evenOdds) {
        return threshold;
    }
    notes.push_back(std::format("To answer {:.0f}% of the cases it would have to accept a risk of "
                                "{:.2f}, so it abstains above {} instead.",
                                100 * usualCoverage, threshold, evenOdds));
    return evenOdds;
}

} // namespace

Shortfall shortfallOf(const Run& run) {
    return shortfallOf(examplesIn(labelledIn(run)));
}

std::string describe(const Shortfall& shortfall, const std::string& groupedBy) {
    std::string text = std::format("{} answer{} labelled.", shortfall.labelled,
                                   shortfall.labelled == 1 ? " is" : "s are");
    if (!shortfall.any()) {
        return text + " That is enough for a fit.";
    }
    text += std::format(" A fit needs at least {} more", shortfall.cases);
    const char* joint = ", among them";
    for (const auto& [count, kind] :
         {std::pair(shortfall.hallucinated, "hallucinated"), {shortfall.correct, "correct"}}) {
        text += count > 0 ? std::format("{} {} {}", std::exchange(joint, " and"), count, kind) : "";
    }
    if (shortfall.groups > 0 && !groupedBy.empty() && groupedBy != "case") {
        text += std::format(", from {} further {}{}", shortfall.groups, groupedBy,
                            shortfall.groups == 1 ? "" : "s");
    }
    return text + '.';
}

Assessment fitRisk(const std::shared_ptr<const Run>& run, const FitOptions& options,
                   const Registry& registry) {
    requireEnough(shortfallOf(*run), run->header);
    const auto model = std::make_shared<RiskModel>();
    Assessment assessment{run, model, true};
    chooseBasis(*model, *run, options, registry);
    std::vector<Specimen> specimens = specimensOf(*run, model->inputs);
    std::erase_if(specimens, [](const Specimen& each) { return !each.labelled; });
    checkGaps(assessment, model->inputs, specimens.size());
    const std::vector<LearntDetector::Example> examples = examplesIn(specimens);
    requireEnough(shortfallOf(examples), run->header);

    Names titles;
    for (const std::string& name : model->inputs) {
        titles.push_back(registry.findDetector(name).value_or(DetectorInfo{.title = name}).title);
    }
    const auto [stack, validation] = model->basis == basis::fused
                                         ? fitInFolds(assessment, specimens, titles, options.folds)
                                         : fitOnSplit(assessment, specimens, titles);
    model->origin = originOf(*run, specimens, model->inputs, registry);
    model->stack = stack;
    model->familiarity = learn::familiarityOf(examples);
    model->calibrator = bestCalibrator(validation);
    model->band = bandOf(validation);
    model->threshold =
        thresholdOf(model->calibrator.risks(validation), options.coverage, assessment.notes);
    model->flagAt = f1Threshold(Calibrator().risks(validation));
    std::ranges::transform(Calibrator::kinds, assessment.validationBriers.begin(),
                           [&](auto kind) { return crossValidatedBrier(kind, validation); });
    if (stack.experts) {
        assessment.control = controlOf(assessment, registry, options.folds);
    }
    assessment.conclude(options.folds.stop);
    const RiskMetrics metrics = assessment.metrics(model->threshold);
    model->origin.auroc = metrics.auroc;
    model->origin.ece = metrics.ece;
    return assessment;
}

} // namespace cebag
