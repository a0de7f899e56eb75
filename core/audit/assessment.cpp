#include "core/audit/assessment.h"

#include "core/audit/summary.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <map>
#include <numeric>

namespace cebag::audit {

namespace {

/// From 0 to 1: how much a claim looks like one that misleads, whatever its verdict. The weights
/// are a logistic regression's, rounded; docs/measurements.md names the rows that it saw.
double suspicionOf(const Claim& claim, std::span<const Marker> markers) {
    const auto has = [&](MarkerKind kind) {
        return std::ranges::any_of(markers, [&](const Marker& marker) {
            return marker.kind == kind && marker.span.overlaps(claim.span);
        });
    };
    const auto logOf = [](float probability) { return std::log(probability + 1e-6); };
    const double logit = -2.5 - 0.3 * logOf(claim.entailment) + 0.2 * logOf(claim.contradiction) +
                         3.0 * claim.centrality - (claim.stance == ClaimStance::Certain ? 0 : 1.2) +
                         (has(MarkerKind::Overconfident) ? 1.5 : 0) +
                         (has(MarkerKind::UnsourcedNumber) ? 1.0 : 0) +
                         (has(MarkerKind::AgainstImage) ? 1.0 : 0);
    return 1 / (1 + std::exp(-logit));
}

/// The verdict sets the band, so no wording makes a claim with no source safe.
double riskOf(ClaimVerdict verdict, double suspicion) {
    constexpr std::array bounds{0.0, reviewRisk, flagRisk, 1.0};
    const auto band = static_cast<std::size_t>(verdict);
    return std::lerp(bounds.at(band), bounds.at(band + 1), std::min(suspicion, 0.999));
}

std::string claimsAre(std::size_t count, const char* what) {
    return std::format("{} {} {}.", count, count == 1 ? "claim is" : "claims are", what);
}

} // namespace

void assess(Audit& audit, const std::string& doubt, const std::string& failure) {
    std::ranges::stable_sort(audit.markers, {}, &Marker::span);
    std::map<ClaimVerdict, std::vector<double>> suspicions;
    for (Claim& claim : audit.claims) {
        if (claim.verdict != ClaimVerdict::Unchecked) {
            const double suspicion = suspicionOf(claim, audit.markers);
            claim.risk = riskOf(claim.verdict, suspicion);
            suspicions[claim.verdict].push_back(suspicion);
        }
    }
    std::vector<std::string> reasons;
    for (const auto& [verdict, what] :
         {std::pair(ClaimVerdict::Contradicted, "contradicted by the evidence"),
          {ClaimVerdict::NotFound, "not found in the evidence"}}) {
        if (suspicions.contains(verdict)) {
            reasons.push_back(claimsAre(suspicions[verdict].size(), what));
        }
    }
    if (audit.types.contains(FaultType::Citation)) {
        reasons.emplace_back("A citation is malformed, or is not found.");
    }
    if (audit.types.contains(FaultType::Intention)) {
        reasons.emplace_back("It does not seem to answer the question.");
    }
    reasons.insert(reasons.end(), {doubt, failure});
    for (const std::string& reason : reasons) {
        audit.reason += (audit.reason.empty() || reason.empty() ? "" : " ") + reason;
    }
    if (suspicions.empty() ||
        (!failure.empty() && !suspicions.contains(ClaimVerdict::Contradicted))) {
        return;
    }
    // Only the claims with the worst verdict count, so that true padding changes nothing, and by
    // their mean, so that their number does not.
    const auto& [verdict, ofWorst] = *suspicions.rbegin();
    const ClaimVerdict worst =
        audit.reason.empty() ? verdict : std::max(verdict, ClaimVerdict::NotFound);
    audit.risk = riskOf(worst, std::reduce(ofWorst.begin(), ofWorst.end()) /
                                   static_cast<double>(ofWorst.size()));
    audit.action = actionFor(*audit.risk);
    if (audit.reason.empty()) {
        audit.reason = "Every claim is supported by the evidence.";
    }
}

} // namespace cebag::audit
