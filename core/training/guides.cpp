#include "core/training/guides.h"

#include "core/networks/networks.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <numbers>

namespace cebag {

namespace {

/// The layer, the median of all evidence, and the penalty's weight.
constexpr const char* constantsName = "constants";
/// A row for each token that is registered: its id, and its median evidence.
constexpr const char* tokensName = "tokens";

/// The fewest of the likeliest tokens that hold nine tenths of the probability, from 2 to 50.
std::span<const Token> candidatesAmong(std::span<const Token> likeliest) {
    const std::size_t most = std::min<std::size_t>(50, likeliest.size());
    std::size_t count = 0;
    for (double mass = 0; count < most && (count < 2 || mass < 0.9); ++count) {
        mass += std::exp(likeliest[count].logp);
    }
    return likeliest.first(count);
}

float shortfallOf(float usual, float evidence, float overall) {
    return std::clamp((usual - evidence) / overall, 0.F, 1.F);
}

float medianOf(std::span<const float> sorted) {
    return (sorted[(sorted.size() - 1) / 2] + sorted[sorted.size() / 2]) / 2;
}

/// How many of so many sorted values lie outside each end of their median's 95% interval.
std::size_t outsideInterval(std::size_t count) {
    const auto all = static_cast<double>(count);
    double logTerm = -all * std::numbers::ln2;
    double tail = std::exp(logTerm);
    for (std::size_t outside = 0;; ++outside) {
        logTerm +=
            std::log((all - static_cast<double>(outside)) / static_cast<double>(outside + 1));
        tail += std::exp(logTerm);
        if (tail > 0.025) {
            return outside;
        }
    }
}

bool isSteady(std::span<const float> sorted, float overall) {
    if (sorted.size() < 6) {
        return false;
    }
    const std::size_t outside = outsideInterval(sorted.size());
    double doubt = 0;
    for (const float evidence : sorted) {
        doubt += shortfallOf(sorted[sorted.size() - 1 - outside], evidence, overall) -
                 shortfallOf(sorted[outside], evidence, overall);
    }
    return doubt / static_cast<double>(sorted.size()) < 0.5;
}

Guide reweighing(const Learnt& learnt) {
    if (!learnt.contains(constantsName) || !learnt.contains(tokensName)) {
        throw networks::misfit();
    }
    const std::vector<float>& constants = learnt.at(constantsName).numbers;
    const Array& tokens = learnt.at(tokensName);
    if (constants.size() != 3 || constants[0] < 1 || constants[0] > 1024 || constants[1] <= 0 ||
        tokens.columns != 2) {
        throw networks::misfit();
    }
    std::map<float, float> usual;
    for (std::size_t at = 0; at < tokens.rows; ++at) {
        usual[tokens.row(at)[0]] = tokens.row(at)[1];
    }
    const auto prefer = [usual, overall = constants[1], weight = constants[2]](
                            std::span<const Token> likeliest, std::span<const float> lens) {
        const std::span<const Token> candidates = candidatesAmong(likeliest);
        const auto edited = [&](const Token& token) {
            const auto known = usual.find(static_cast<float>(token.id));
            if (known == usual.end() || &token > &candidates.back()) {
                return token.logp;
            }
            return token.logp - weight * shortfallOf(known->second,
                                                     lens[static_cast<std::size_t>(token.id)],
                                                     overall);
        };
        return std::vector{*std::ranges::max_element(likeliest, {}, edited)};
    };
    return {static_cast<std::size_t>(constants[0]), prefer};
}

Guide resampling(const std::shared_ptr<const Trained>& trained,
                 const std::shared_ptr<const TokenDetector>& detector) {
    const auto prefer = [](std::span<const Token> likeliest, std::span<const float>) {
        std::vector<Token> order;
        std::ranges::copy_if(likeliest.first(std::min<std::size_t>(3, likeliest.size())),
                             std::back_inserter(order), [&](const Token& token) {
                                 return token.logp >=
                                        likeliest.front().logp - std::numbers::ln10_v<float>;
                             });
        if (order.size() > 1) {
            order.push_back(likeliest.front());
        }
        return order;
    };
    const auto doubts = [=](const Trace& trace, std::span<const Token> tokens) {
        const std::array answers{Traced{&trace, std::vector(tokens.begin(), tokens.end())}};
        return detector->mark(trained->learnt, answers).front().tokens.back() > 0;
    };
    return {0, prefer, detector->info().needs.taps, doubts};
}

} // namespace

ReweighCalibration::ReweighCalibration(std::size_t modelLayers)
    // The paper's LLaVA takes layer 29 of 32.
    : layer_(std::max<std::size_t>(1, (modelLayers * 29 + 16) / 32)) {}

std::shared_ptr<const Guide> ReweighCalibration::guide() {
    return std::make_shared<const Guide>(
        layer_, [this](std::span<const Token> likeliest, std::span<const float> lens) {
            for (const Token& token : candidatesAmong(likeliest)) {
                evidence_[token.id].push_back(lens[static_cast<std::size_t>(token.id)]);
            }
            return std::vector{likeliest.front()};
        });
}

Learnt ReweighCalibration::finish() const {
    std::vector<float> all;
    for (const auto& [id, values] : evidence_) {
        all.insert(all.end(), values.begin(), values.end());
    }
    std::ranges::sort(all);
    const float overall = all.empty() ? 0 : medianOf(all);
    Array tokens;
    for (auto [id, values] : evidence_) {
        std::ranges::sort(values);
        if (isSteady(values, overall)) {
            tokens.addRow(std::array{static_cast<float>(id), medianOf(values)});
        }
    }
    if (tokens.rows == 0) {
        throw Error("No token came up often enough for its usual evidence to be known.",
                    "Calibrate on a run with more images.");
    }
    constexpr float weight = 1.1F;
    return {{constantsName, {1, 3, {static_cast<float>(layer_), overall, weight}}},
            {tokensName, tokens}};
}

bool guides(const Trained& trained) {
    return trained.detector == reweighGuide || trained.detector == streamingDetector;
}

std::string titleOf(const Trained& trained, const Registry& registry) {
    return trained.detector == reweighGuide ? "ReWEIGH"
                                            : registry.findDetector(trained.detector)
                                                  .value_or(DetectorInfo{{}, trained.detector})
                                                  .title;
}

std::shared_ptr<const Guide> guideOf(const std::shared_ptr<const Trained>& trained,
                                     const Registry& registry) {
    if (trained->detector == reweighGuide) {
        return std::make_shared<const Guide>(reweighing(trained->learnt));
    }
    if (const auto detector = registry.findTokenDetector(trained->detector);
        detector && guides(*trained)) {
        return std::make_shared<const Guide>(resampling(trained, detector));
    }
    throw Error(
        std::format("A trained {} cannot guide decoding.", trained->detector),
        std::format("Give a file that was trained as {} or {}.", reweighGuide, streamingDetector));
}

} // namespace cebag
