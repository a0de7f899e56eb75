#pragma once

#include "core/extension/registry.h"
#include "core/risk/folds.h"
#include "core/risk/risk_model.h"

/// Fitting a risk model to a run, and holding one against a run.
namespace cebag {

/// How far a run is from having enough labels for a fit.
struct Shortfall {
    static constexpr std::size_t fewestCases = 100;
    static constexpr std::size_t fewestOfEach = 20;
    static constexpr std::size_t fewestGroups = 20;

    std::size_t labelled = 0;
    std::size_t cases = 0; ///< These four are how many more it needs.
    std::size_t hallucinated = 0;
    std::size_t correct = 0;
    std::size_t groups = 0;

    bool any() const { return cases > 0; }
};

Shortfall shortfallOf(const Run& run);

/// "37 answers are labelled. A fit needs at least 63 more, among them 12 hallucinated."
std::string describe(const Shortfall& shortfall, const std::string& groupedBy);

struct AssessedCase {
    std::size_t trial = 0;
    Reading reading;
    std::optional<bool> wrong;
    /// After a fit: its risk by each calibrator, in the order of Calibrator::kinds.
    std::array<double, Calibrator::kinds.size()> risks{};
};

struct Assessment {
    std::shared_ptr<const Run> run;
    std::shared_ptr<const RiskModel> model;
    bool fitted = false; ///< The model was fitted to this run, and the cases were held out.
    std::vector<AssessedCase> cases; ///< In the run's order.
    std::optional<Estimate> auroc;
    std::optional<double> control; ///< After a fit of fused: the AUROC of question_only.
    /// After a fit: each calibrator's cross-validated Brier score on the validation cases.
    std::array<std::optional<double>, Calibrator::kinds.size()> validationBriers;
    std::vector<std::string> notes; ///< Sentences that must be shown with its figures.

    /// One number from each case that has a label and a reading.
    std::vector<Forecast> forecasts(const std::function<double(const AssessedCase&)>& of) const;
    std::vector<Forecast> risks() const;
    /// Accuracy, precision, recall and F1 are of the uncalibrated score at the model's flagAt.
    RiskMetrics metrics(double threshold) const;

    /// Once the cases are all there: puts them in order, and measures the AUROC.
    void conclude(const std::stop_token& stop);
};

struct FitOptions {
    /// "fused" or "four_signal". Empty for fused where the run has hidden states, and else for a
    /// regression on every score that it has.
    std::string basis;
    std::vector<std::string> signals; ///< If there are any, a regression on these scores.
    /// The least share of answers that the threshold keeps. By default 0.8, but never so many that
    /// it keeps one that is more likely wrong than right.
    std::optional<double> coverage;
    FoldOptions folds;
};

/// Throws an Error that says what is lacking, rather than fit to too little.
Assessment fitRisk(const std::shared_ptr<const Run>& run, const FitOptions& options,
                   const Registry& registry);

/// Scores every case with the model as it was frozen. Throws an Error if the run is by another
/// answering model, or has no case that it can score.
Assessment applyRisk(const std::shared_ptr<const RiskModel>& model,
                     const std::shared_ptr<const Run>& run, const std::stop_token& stop);

} // namespace cebag
