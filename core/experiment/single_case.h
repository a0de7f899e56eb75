#pragma once

#include "core/experiment/workshop.h"
#include "core/inference/helpers.h"
#include "core/inference/model.h"
#include "core/risk/risk_model.h"

/// One question that is asked outside any run, as a risk model must see it.
namespace cebag {

/// The helper models that the risk model's signals take, if any. Throws an Error if one is missing,
/// or if they or the answering model are not what it was fitted with. No weights are loaded.
HelperSources checkRiskModel(const RiskModel& risk, const ModelSource& model,
                             const engine::Options& options, const Protocol& protocol,
                             const Workshop& workshop);

/// Draws further answers, and measures the signals. The same question always gives the same.
Observation withSignals(Model& model, const Query& query, Evidence answer, const Protocol& protocol,
                        Services& helpers, const std::stop_token& stop);

/// With the scores that a run would give it.
Trial trialOf(const std::string& question, Observation seen, const RiskModel& risk,
              const Registry& registry);

} // namespace cebag
