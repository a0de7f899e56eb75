#pragma once

#include "core/domain/evidence.h"
#include "core/domain/services.h"

/// The signals of Singh, Arvind, Sidibomma and Chhy, "Risk-Adjusted Hallucination Detection for
/// LLMs", that take helper models.
namespace cebag {

inline constexpr Sampling coolSampling{.temperature = 0.7, .topP = 0.9, .topK = 50};
inline constexpr std::size_t coolDrawCount = 5;

struct SignalQuery {
    std::string question;
    std::string answer;
    std::vector<Draw> draws;
    std::string passage; ///< Empty if the case has none.
};

/// The helpers get the texts of all the cases together, and each case fails alone.
std::vector<Signals> signalsOf(std::span<const SignalQuery> queries, Services& services,
                               const std::stop_token& stop);

} // namespace cebag
