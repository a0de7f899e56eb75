#pragma once

#include "app/cli/json.h"
#include "core/risk/risk_model.h"

namespace cebag::cli {

inline Json jsonOf(const Advice& advice, double threshold, bool withInterval = true) {
    const bool interval = withInterval && advice.risk;
    return {{"risk", orNull(advice.risk)},
            {"risk_low", interval ? Json(advice.interval.low) : Json()},
            {"risk_high", interval ? Json(advice.interval.high) : Json()},
            {"abstain", advice.abstains(threshold)},
            {"no_risk", advice.risk ? Json() : Json(advice.reason)}};
}

} // namespace cebag::cli
