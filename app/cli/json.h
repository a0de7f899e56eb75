#pragma once

#include "core/domain/evidence.h"
#include "core/stats/bootstrap.h"

#include <nlohmann/json.hpp>

#include <optional>

namespace cebag::cli {

/// Keys are printed in the order in which they were set.
using Json = nlohmann::ordered_json;

template <typename T>
Json orNull(const std::optional<T>& value) {
    return value ? Json(*value) : Json();
}

inline void putEstimate(Json& object, const std::string& key,
                        const std::optional<Estimate>& estimate) {
    const std::optional<Interval> interval = estimate ? estimate->interval : std::nullopt;
    object[key] = estimate ? Json(estimate->value) : Json();
    object[key + "_low"] = interval ? Json(interval->low) : Json();
    object[key + "_high"] = interval ? Json(interval->high) : Json();
}

inline Json jsonOf(const std::vector<AnswerToken>& answer) {
    Json tokens = Json::array();
    for (const AnswerToken& token : answer) {
        tokens.push_back({{"id", token.id},
                          {"text", token.text},
                          {"logp", token.logp},
                          {"logp_text", token.logpText},
                          {"entropy", token.entropy},
                          {"scored", token.scored}});
    }
    return tokens;
}

} // namespace cebag::cli
