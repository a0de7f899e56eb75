#pragma once

#include "core/domain/run.h"
#include "core/extension/registry.h"
#include "core/stats/bootstrap.h"

#include <memory>
#include <optional>
#include <set>
#include <stop_token>
#include <string>
#include <vector>

/// All the figures of a run. None depends on the order of its cases.
namespace cebag {

struct DetectorReport {
    std::string name;
    std::string title;
    std::string summary;
    std::string method; ///< As in DetectorInfo.
    /// For each of the run's trials. A learnt detector's are out of fold.
    std::vector<std::optional<double>> scores;
    std::string missing; ///< Why it has no figures, and what would give it some; else empty.
    std::optional<Estimate> auc;
    std::optional<Estimate> aug;
    std::optional<double> averagePrecision;
    /// Its figure less CEBaG's, on the same resamples.
    std::optional<Estimate> aucDifference;
    std::optional<Estimate> augDifference;
    std::optional<double> secondsPerCase; ///< With those of the answer itself.
    std::optional<Published> published;
    std::optional<Needs> needs; ///< Empty for an outside column.
    bool fitted = false;        ///< Its scores were learnt here, out of fold.
    bool learnt = false;        ///< It is of the kind that is fitted, even if that failed.
    bool leftOut = false;
    bool outdated = false; ///< Its stored scores are missing, or were learnt from other labels.
    Ranking ranking;       ///< Of the compared trials; empty if it is missing.
};

/// Each case is in exactly one of pending, failed, unlabelled, unscored and compared.
struct CaseCounts {
    std::size_t pending = 0;
    std::size_t failed = 0;
    std::size_t unlabelled = 0;
    std::size_t unscored = 0; ///< Labelled, but some detector with figures has no score for it.
    std::size_t compared = 0;
    std::size_t hallucinated = 0; ///< Of those compared.
    std::size_t truncated = 0;    ///< Of those compared: the answer was cut short.
    std::size_t groups = 0;       ///< Of those compared.
};

/// A part of the compared cases, such as the closed questions or the answers of 3 or 4 tokens.
struct Stratum {
    std::string by; ///< "Answer type", "Question type" or "Answer length".
    std::string name;
    std::vector<std::size_t> trials;
    std::size_t hallucinated = 0;
    std::vector<std::optional<Estimate>> auc; ///< For each of the report's detectors.
};

/// Between a reviewer and the labeller, on the cases that both have labelled.
struct Agreement {
    std::size_t reviewed = 0; ///< With those that the labeller left unlabelled.
    std::size_t both = 0;
    std::size_t agreed = 0;
    std::optional<double> kappa;
};

/// The best weight of E on the very cases that it is judged on, so an upper bound.
struct LambdaOracle {
    double lambda = 0;
    double auc = 0;
    double aug = 0;
    std::vector<double> aucs; ///< At each lambda of lambdaGrid().
};

struct Report {
    std::shared_ptr<const Run> run;
    /// What every figure says of its labels: "auto (nli-deberta-v3-base), 12 reviewed".
    std::string labeller;
    std::string labellerSummary;              ///< Its plugin's sentence, if it has one.
    std::vector<std::optional<Label>> labels; ///< Those that count, for each trial.
    std::vector<std::size_t> compared;        ///< The trials on which all detectors are compared.
    CaseCounts counts;
    std::string undefined; ///< Why there is no AUC at all, as with one class; else empty.
    std::vector<DetectorReport> detectors;
    std::vector<Stratum> strata;
    Agreement agreement;
    std::optional<LambdaOracle> oracle;
    int resamples = 0;

    /// Null if it has none of that name.
    const DetectorReport* find(const std::string& detector) const;
};

struct ReportOptions {
    int resamples = 2000; ///< 0 for no intervals.
    int threads = 0;      ///< 0 for one a core. It changes no figure.
    std::stop_token stop;
    /// Detectors that have no say in which cases are compared. One that has not scored them all
    /// gets no figures.
    std::set<std::string> leftOut;
};

Report reportOf(std::shared_ptr<const Run> run, const Registry& registry,
                const ReportOptions& options = {});

/// The counts as a sentence, which names only those that are not 0.
std::string describe(const CaseCounts& counts, const std::string& groupedBy);
/// Empty if nothing was reviewed.
std::string describe(const Agreement& agreement);

/// The compared trials, by whether they are hallucinated and whether they are flagged.
struct Confusion {
    std::vector<std::size_t> caught;
    std::vector<std::size_t> missed;
    std::vector<std::size_t> falseAlarms;
    std::vector<std::size_t> passed;
};

/// An answer is flagged if its score is at least the threshold. Each list has the highest first.
Confusion confusionOf(const Report& report, const DetectorReport& detector, double threshold);

} // namespace cebag
