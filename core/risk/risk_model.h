#pragma once

#include "core/domain/run.h"
#include "core/domain/run_settings.h"
#include "core/learn/stack.h"
#include "core/stats/bootstrap.h"
#include "core/stats/calibration.h"

#include <filesystem>

namespace cebag {

namespace learn {
class Familiarity;
}

/// What a risk model was fitted on.
struct Origin {
    std::string dataset;
    std::string model;
    std::string caveat;
    std::string protocol;
    std::string labeller;
    std::string groupedBy;
    Settings settings; ///< Those of the run that its risks depend on.
    std::string casesDigest;
    std::size_t cases = 0;
    std::size_t hallucinated = 0;
    std::size_t groups = 0;
    bool givenAnswers = false;   ///< They were scored by the model, and not its own.
    std::optional<double> auroc; ///< These two are of cases that were held out.
    std::optional<double> ece;

    /// Empty if there is none of that name.
    std::string setting(const std::string& name) const;
};

/// From an answer to the chance that it is wrong, frozen.
struct RiskModel {
    Origin origin;
    std::string basis;               ///< "fused", "four_signal" or "scores".
    std::vector<std::string> inputs; ///< The detectors whose scores it takes.
    learn::Stack stack;
    std::shared_ptr<const learn::Familiarity> familiarity; ///< Null without hidden states.
    Calibrator calibrator;
    RiskBand band;
    double threshold = 1; ///< It abstains above this risk.
    double flagAt = 0.5;  ///< The threshold on sigmoid(logit) with the best F1 in validation.
};

/// Throws an Error that gives each difference, unless the answers are by the model and protocol
/// that it was fitted on. Where either has no weights on record, the names must be the same.
void requireSameModel(const RiskModel& model, const RunHeader& answers);

struct Advice {
    std::optional<double> risk; ///< Empty if it cannot be scored, or is unlike the training cases.
    Interval interval;
    std::string reason; ///< Why there is no risk.

    /// No risk is never a reason to answer.
    bool abstains(double threshold) const { return !risk || *risk > threshold; }
};

/// All that the model makes of one answer.
struct Reading {
    std::vector<double> signals; ///< Empty if it cannot be scored.
    double logit = 0;
    double risk = 0; ///< Even for a case that is unlike the training cases.
    Advice advice;
};

Reading readingOf(const RiskModel& model, const Trial& trial);

/// "About 7 in 10 answers like this were wrong (95% interval 61% to 78%).", or why it cannot say.
std::string describe(const Advice& advice);

/// Its basis, data, model and labeller, in a sentence.
std::string describe(const RiskModel& model);

inline constexpr const char* riskExtension = ".cebag-risk";

/// Throws an Error that names the file if it is none, is damaged, or is from a newer version.
RiskModel readRiskModel(const std::filesystem::path& file);
std::string fileOf(const RiskModel& model);
/// It replaces no file but a risk model of a format that it reads.
void saveRiskModel(const RiskModel& model, const std::filesystem::path& file);

} // namespace cebag
