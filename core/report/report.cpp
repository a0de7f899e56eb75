#include "core/report/report.h"

#include "core/report/groups.h"
#include "core/report/scores.h"
#include "core/report/strata.h"
#include "core/stats/lambda.h"

#include <algorithm>
#include <deque>
#include <format>

namespace cebag {

namespace {

using Trials = std::vector<std::size_t>;

void addLabels(Report& report, const Registry& registry) {
    const RunHeader& header = report.run->header;
    std::array<std::array<std::size_t, 2>, 2> verdicts{};
    Agreement& agreement = report.agreement;
    report.labels.reserve(report.run->trials.size());
    for (const Trial& trial : report.run->trials) {
        report.labels.push_back(trial.failure.empty() ? labelOf(header, trial) : std::nullopt);
        if (!trial.review) {
            continue;
        }
        ++agreement.reviewed;
        if (const Label* label = labellersLabel(header, trial); label && label->hallucinated) {
            ++agreement.both;
            ++verdicts[*trial.review ? 1 : 0][label->hallucinated == true ? 1 : 0];
        }
    }
    agreement.agreed = verdicts[0][0] + verdicts[1][1];
    agreement.kappa = cohensKappa(verdicts);

    report.labeller = agreement.reviewed > 0 ? "review only" : "none";
    if (header.labelling) {
        report.labeller = header.labelling->title;
        for (const auto& labeller : registry.labellers) {
            if (labeller->info().name == header.labelling->labeller) {
                report.labellerSummary = labeller->info().summary;
            }
        }
    }
    if (agreement.reviewed > 0) {
        report.labeller += std::format(", {} reviewed", agreement.reviewed);
    }
}

bool isPending(const Report& report, const Trial& trial) {
    const RunHeader& header = report.run->header;
    // A table of scores made elsewhere need not have the answers.
    const bool answered = trial.seen || (header.imported && !trial.scores.empty());
    const auto awaitsWork = [&](const DetectorReport& detector) {
        if (!detector.needs || detector.leftOut) {
            return false;
        }
        return detector.learnt
                   ? !header.imported && !tapsLackedBy(trial, detector.needs->taps).empty()
                   : detector.needs->takesHelper() && !trial.scores.contains(detector.name);
    };
    return !answered || std::ranges::any_of(report.detectors, awaitsWork) ||
           (header.labelling && !trial.review && labellersLabel(header, trial) == nullptr);
}

void chooseCases(Report& report) {
    const std::vector<Trial>& trials = report.run->trials;
    CaseCounts& counts = report.counts;
    Trials& compared = report.compared;
    for (std::size_t i = 0; i < trials.size(); ++i) {
        if (!trials[i].failure.empty()) {
            ++counts.failed;
        } else if (isPending(report, trials[i])) {
            ++counts.pending;
        } else if (!report.labels[i]) {
            ++counts.unlabelled;
        } else {
            compared.push_back(i);
        }
    }
    const Trials labelled = compared;
    for (DetectorReport& detector : report.detectors) {
        const auto unscored = [&](std::size_t i) { return !detector.scores[i]; };
        if (detector.missing.empty() && !labelled.empty() &&
            std::ranges::all_of(labelled, unscored)) {
            detector.missing = "It has scored none of the labelled cases.";
        }
        if (detector.missing.empty() && !detector.leftOut) {
            counts.unscored += std::erase_if(compared, unscored);
        }
    }
    for (DetectorReport& detector : report.detectors) {
        if (detector.missing.empty() &&
            std::ranges::any_of(compared, [&](std::size_t i) { return !detector.scores[i]; })) {
            detector.missing =
                "It is left out, and has not scored all the cases that are compared.";
        }
    }
    counts.compared = compared.size();
    for (const std::size_t i : compared) {
        const StopReason stop = trials[i].seen ? trials[i].seen->evidence.stop : StopReason::Given;
        counts.truncated += stop == StopReason::TokenLimit || stop == StopReason::ContextFull;
        counts.hallucinated += isHallucinated(report, i);
    }
}

std::string whyUndefined(const CaseCounts& counts) {
    if (counts.compared > 0 && counts.hallucinated % counts.compared == 0) {
        return std::format("Every compared answer is {}, and an AUC takes both kinds.",
                           counts.hallucinated == 0 ? "correct" : "hallucinated");
    }
    if (counts.compared > 0) {
        return {};
    }
    if (counts.unscored > 0) {
        return "No labelled case has a score from every detector. Leave some out, by their tick "
               "boxes or with --detectors.";
    }
    if (counts.unlabelled > 0) {
        return "No case has a label. Choose a labeller, or review some answers.";
    }
    return counts.failed > 0 && counts.pending == 0 ? "Every case failed."
                                                    : "No case is finished yet.";
}

void addFigures(Report& report, std::span<const std::uint32_t> groups,
                const ReportOptions& options) {
    // For each detector: its AUC, its AUG, and its AUC in each stratum.
    const std::size_t stride = 2 + report.strata.size();
    std::vector<Statistic> statistics;
    std::deque<Ranking> parts;
    for (DetectorReport& detector : report.detectors) {
        throwIfStopped(options.stop);
        const auto rank = [&](const Trials& trials) {
            return detector.missing.empty() ? rankingOf(report, detector.scores, trials, groups)
                                            : Ranking();
        };
        detector.ranking = rank(report.compared);
        detector.averagePrecision =
            report.undefined.empty() ? detector.ranking.averagePrecision() : std::nullopt;
        statistics.push_back({&detector.ranking, Metric::Auc});
        statistics.push_back({&detector.ranking, Metric::Aug});
        for (const Stratum& stratum : report.strata) {
            parts.push_back(rank(stratum.trials));
            statistics.push_back({&parts.back(), Metric::Auc});
        }
    }
    const std::vector<Resampled> results =
        bootstrap(statistics, {options.resamples, options.threads, options.stop});

    const auto resultsOf = [&](const DetectorReport& detector) {
        return std::span(results).subspan(
            static_cast<std::size_t>(&detector - report.detectors.data()) * stride);
    };
    const DetectorReport* cebag = report.find("cebag");
    for (DetectorReport& detector : report.detectors) {
        const std::span<const Resampled> own = resultsOf(detector);
        detector.auc = estimateOf(own[0]);
        detector.aug = estimateOf(own[1]);
        if (cebag != nullptr && cebag != &detector) {
            detector.aucDifference = estimateOf(differenceOf(own[0], resultsOf(*cebag)[0]));
            detector.augDifference = estimateOf(differenceOf(own[1], resultsOf(*cebag)[1]));
        }
        for (std::size_t i = 0; i < report.strata.size(); ++i) {
            report.strata[i].auc.push_back(estimateOf(own[2 + i]));
        }
    }
}

std::optional<LambdaOracle> oracleOf(const Report& report, std::span<const std::uint32_t> groups,
                                     const std::stop_token& stop) {
    const auto sigmas = storedScores(*report.run, "sigma_only");
    const auto shifts = storedScores(*report.run, "e_only");
    std::vector<double> sigma;
    std::vector<double> evidence;
    std::vector<bool> hallucinated;
    for (const std::size_t i : report.compared) {
        const std::optional<double>& spread = sigmas[i];
        const std::optional<double>& shift = shifts[i];
        if (!spread || !shift) {
            return std::nullopt;
        }
        sigma.push_back(*spread);
        evidence.push_back(*shift);
        hallucinated.push_back(isHallucinated(report, i));
    }
    LambdaOracle oracle{.aucs = lambdaAucs(sigma, evidence, hallucinated, stop)};
    oracle.lambda = bestLambda(oracle.aucs);
    oracle.auc = std::ranges::max(oracle.aucs);
    std::vector<std::optional<double>> tuned(sigmas.size());
    for (std::size_t i = 0; i < sigma.size(); ++i) {
        tuned[report.compared[i]] = tunedCebag(sigma[i], evidence[i], oracle.lambda);
    }
    oracle.aug = rankingOf(report, tuned, report.compared, groups).measure(Metric::Aug).value_or(0);
    return oracle;
}

} // namespace

const DetectorReport* Report::find(const std::string& detector) const {
    const auto found = std::ranges::find(detectors, detector, &DetectorReport::name);
    return found == detectors.end() ? nullptr : &*found;
}

Report reportOf(std::shared_ptr<const Run> run, const Registry& registry,
                const ReportOptions& options) {
    Report report{.run = std::move(run), .resamples = std::max(options.resamples, 0)};
    addLabels(report, registry);
    for (const std::string& name : report.run->header.detectors) {
        throwIfStopped(options.stop);
        report.detectors.push_back(
            scoredBy(name, report, registry, {options.threads, options.stop}));
        report.detectors.back().leftOut = options.leftOut.contains(name);
    }
    chooseCases(report);
    const std::vector<std::uint32_t> groups = groupNumbers(*report.run, report.compared);
    report.counts.groups = report.compared.empty() ? 0 : std::ranges::max(groups) + 1;
    report.undefined = whyUndefined(report.counts);
    report.strata = strataOf(report);
    addFigures(report, groups, options);
    if (report.undefined.empty()) {
        report.oracle = oracleOf(report, groups, options.stop);
    }
    return report;
}

Confusion confusionOf(const Report& report, const DetectorReport& detector, double threshold) {
    Trials trials = report.compared;
    std::erase_if(trials, [&](std::size_t i) { return !detector.scores[i]; });
    std::ranges::stable_sort(trials, std::greater(),
                             [&](std::size_t i) { return detector.scores[i]; });
    Confusion cells;
    for (const std::size_t i : trials) {
        const bool flagged = detector.scores[i] >= threshold;
        if (isHallucinated(report, i)) {
            (flagged ? cells.caught : cells.missed).push_back(i);
        } else {
            (flagged ? cells.falseAlarms : cells.passed).push_back(i);
        }
    }
    return cells;
}

} // namespace cebag
