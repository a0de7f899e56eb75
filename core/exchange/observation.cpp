#include "core/exchange/observation.h"

#include "core/exchange/label_columns.h"
#include "core/tables/cells.h"
#include "core/tables/names.h"
#include "core/text/unicode.h"

#include <algorithm>
#include <cmath>
#include <format>

namespace cebag::exchange {

namespace {

using Items = std::vector<std::string>;

StopReason stopReasonIn(std::string_view cell) {
    for (const StopReason reason :
         {StopReason::StopToken, StopReason::TokenLimit, StopReason::ContextFull}) {
        if (nameOf(reason) == cell) {
            return reason;
        }
    }
    const std::string word = plain(cell);
    if (word == "length" || word == "maxtokens") {
        return StopReason::TokenLimit;
    }
    return word == "stop" || word == "eos" ? StopReason::StopToken : StopReason::Given;
}

/// A data frame writes a missing list as "nan".
Items itemsIn(const Entry& entry, const char* role) {
    return isMissing(entry[role]) ? Items() : listIn(entry[role]);
}

std::optional<double> entropyIn(std::string_view text) {
    // One that was computed for a certain token may fall a rounding error below 0.
    const std::optional<double> number = numberIn(text);
    return number && *number > -1e-4 && *number < 1e4 ? number : std::nullopt;
}

/// One bad number makes them all unknown, since a score over the rest would be another score.
bool fillNumbers(std::vector<AnswerToken>& tokens, float AnswerToken::* member, const Items& items,
                 std::optional<double> (*read)(std::string_view)) {
    bool sound = true;
    for (std::size_t index = 0; index < tokens.size(); ++index) {
        const std::optional<double> number = items.empty() ? std::nullopt : read(items[index]);
        tokens[index].*member = static_cast<float>(number.value_or(NAN));
        sound = sound && (number || !tokens[index].scored);
    }
    if (!sound) {
        for (AnswerToken& token : tokens) {
            token.*member = NAN;
        }
    }
    return sound || std::ranges::all_of(items, &std::string::empty);
}

std::vector<AnswerToken> tokensOf(const Entry& entry, Notes& notes) {
    std::map<std::string_view, Items> lists;
    std::set<std::size_t> lengths;
    for (const char* role :
         {"tokens", "token_id", "token_stop", "scored", "logp", "logp_text", "entropy"}) {
        lengths.insert((lists[role] = itemsIn(entry, role)).size());
    }
    lengths.erase(0);
    if (lengths.size() != 1) {
        if (!lengths.empty()) {
            notes.addCase(
                "the lists of tokens and their numbers differ in length, and are not used.",
                entry.name());
        }
        return {};
    }
    std::vector<AnswerToken> tokens(*lengths.begin());
    const auto fill = [&](const char* role, const auto& put) {
        for (std::size_t index = 0; const std::string& item : lists[role]) {
            put(tokens[index++], item);
        }
    };
    fill("tokens", [](AnswerToken& token, const std::string& item) { token.text = item; });
    fill("token_id", [](AnswerToken& token, const std::string& item) {
        token.id = static_cast<TokenId>(std::clamp(numberIn(item).value_or(0), 0.0, 2e9));
    });
    fill("token_stop", [](AnswerToken& token, const std::string& item) {
        token.stop = item == "true" || (item != "false" && flagIn(item) == true);
    });
    fill("scored", [](AnswerToken& token, const std::string& item) {
        token.scored = item == "true" || flagIn(item) != false;
    });
    for (const auto& [role, member] :
         {std::pair("logp", &AnswerToken::logp), std::pair("logp_text", &AnswerToken::logpText)}) {
        if (!fillNumbers(tokens, member, lists[role], logProbabilityIn)) {
            notes.addCase(
                std::format("{} is not used, as an item is missing, positive, not finite or -9999.",
                            role),
                entry.name());
        }
    }
    if (!fillNumbers(tokens, &AnswerToken::entropy, lists["entropy"], entropyIn)) {
        notes.addCase("entropy is not used, as an item is missing, negative or not finite.",
                      entry.name());
    }
    return tokens;
}

std::vector<Draw> drawsOf(const Entry& entry, const char* textRole, const char* meanRole,
                          Notes& notes) {
    const Items texts = itemsIn(entry, textRole);
    Items means = itemsIn(entry, meanRole);
    bool sound = means.empty() || means.size() == texts.size();
    if (means.size() != texts.size()) {
        means.assign(texts.size(), "");
    }
    std::vector<Draw> draws;
    draws.reserve(texts.size());
    for (std::size_t index = 0; index < texts.size(); ++index) {
        draws.push_back({texts[index], logProbabilityIn(means[index])});
        sound = sound && (draws.back().meanLogp || means[index].empty());
    }
    if (!sound) {
        notes.addCase(std::format("{} is not one log-probability for each draw.", meanRole),
                      entry.name());
    }
    return draws;
}

/// Empty unless there is one for the answer and for each draw.
std::vector<int> clustersOf(const Entry& entry, const Observation& seen) {
    const std::size_t count = 1 + seen.draws.size() + seen.perturbedDraws.size();
    std::vector<int> clusters;
    for (const char* role : {"answer_cluster", "draw_cluster", "perturbed_cluster"}) {
        for (const std::string& item : itemsIn(entry, role)) {
            const double number = numberIn(item).value_or(-2);
            if (number < -1 || number >= static_cast<double>(count)) {
                return {};
            }
            clusters.push_back(static_cast<int>(number));
        }
    }
    return clusters.size() == count ? clusters : std::vector<int>();
}

} // namespace

std::optional<double> logProbabilityIn(std::string_view text) {
    const std::optional<double> number = numberIn(text);
    return number && *number <= 0 && *number > -9999 ? number : std::nullopt;
}

Observation observationOf(const Entry& entry, Kind kind, Notes& notes) {
    const std::string_view answer = entry["answer"];
    Observation seen{{.answer = isOurs(kind) || !trimmed(answer).empty() ? std::string(answer) : "",
                      .stop = stopReasonIn(entry["stop_reason"]),
                      .tokens = tokensOf(entry, notes)},
                     drawsOf(entry, "draws", "draw_mean_logp", notes),
                     drawsOf(entry, "perturbed_draws", "perturbed_mean_logp", notes)};
    seen.clusters = clustersOf(entry, seen);
    return seen;
}

} // namespace cebag::exchange
