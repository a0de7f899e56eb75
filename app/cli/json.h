#pragma once

#include "core/domain/evidence.h"

#include <nlohmann/json.hpp>

#include <optional>

namespace cebag::cli {

/// Keys are printed in the order in which they were set.
using Json = nlohmann::ordered_json;

template <typename T>
Json orNull(const std::optional<T>& value) {
    return value ? Json(*value) : Json();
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
