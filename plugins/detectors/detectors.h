#pragma once

#include "core/extension/learnt_detector.h"
#include "core/extension/token_detector.h"

#include <memory>
#include <vector>

namespace cebag::detectors {

using Detectors = std::vector<std::shared_ptr<const Detector>>;
using LearntDetectors = std::vector<std::shared_ptr<const LearntDetector>>;
using TokenDetectors = std::vector<std::shared_ptr<const TokenDetector>>;

/// cebag, sigma_only and e_only.
Detectors cebagAndItsTerms();
std::shared_ptr<const LearntDetector> tuned();
/// question_only, probe, fused and four_signal.
LearntDetectors stacked();
/// avg_prob, max_prob, avg_ent, max_ent and length.
Detectors tokenBaselines();
/// se, radflag and vase.
Detectors samplingBaselines();
/// disagreement, cluster_entropy and ungrounded.
Detectors riskSignals();
/// audit.
Detectors claimAudit();
/// span.
Detectors temporalSpans();
/// cortex, role_break, d_score, inner_expert, uniprobe and uniprobe_stream.
TokenDetectors internalStates();
std::shared_ptr<const TokenDetector> dScore();

} // namespace cebag::detectors
