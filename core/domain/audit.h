#pragma once

#include "core/domain/text_span.h"

#include <array>
#include <optional>
#include <set>
#include <string>
#include <vector>

/// What an audit finds in one answer. It quotes the question and the answer, and of the evidence
/// holds only hashes and offsets.
namespace cebag {

enum class ClaimType { MedicalFact, Statistical, Recommendation, General };
enum class ClaimStance { Certain, Uncertain, Hedged };
enum class ClaimVerdict { Supported, NotFound, Contradicted, Unchecked };
/// What the rules found to differ between a claim and its passage.
enum class Conflict { None, Negation, Side, Number, Opposite };
enum class MarkerKind { Overconfident, UnsourcedNumber, Hedging, Citation, AgainstImage };
/// The four types, A to D.
enum class FaultType { Citation, Imaging, Consensus, Intention };
enum class AuditAction { Safe, Review, Flag };

/// The passage that decided a claim, or else the closest.
struct Ground {
    bool inLibrary = false; ///< Or else in the case's own report.
    std::string passageId;  ///< Under which the private index has its text.
    TextSpan span;          ///< Of the sentence, in that text.
    float similarity = 0;   ///< Of that sentence to the claim.

    bool operator==(const Ground&) const = default;
};

/// A structure, finding, device, procedure, microbe or measurement that a claim mentions.
struct Component {
    std::string name; ///< With its side and any denial: "no left effusion".
    bool hallucinated = false;

    bool operator==(const Component&) const = default;
};

struct Claim {
    TextSpan span;         ///< In the answer.
    std::string statement; ///< As it is checked: a sentence that stands alone.
    ClaimType type = ClaimType::General;
    ClaimStance stance = ClaimStance::Certain;

    ClaimVerdict verdict = ClaimVerdict::Unchecked;
    Conflict conflict = Conflict::None;
    std::optional<Ground> ground;
    std::vector<float> retrievalScores; ///< Of the library's nearest passages.
    float entailment = 0;               ///< These two are the NLI model's highest.
    float contradiction = 0;
    float centrality = 0; ///< The share of the question's terms that it takes up.
    std::optional<double> risk;
    std::vector<Component> components;

    bool operator==(const Claim&) const = default;
};

struct Marker {
    MarkerKind kind = MarkerKind::Hedging;
    TextSpan span; ///< In the answer.
    std::string note;

    bool operator==(const Marker&) const = default;
};

struct Audit {
    std::vector<Claim> claims;
    std::vector<Marker> markers; ///< In the order of the answer.
    std::set<FaultType> types;
    std::optional<double> risk; ///< From 0 to 1. Empty if the answer could not be checked.
    AuditAction action = AuditAction::Review;
    std::string reason; ///< A sentence on what led to the action.

    bool operator==(const Audit&) const = default;
};

/// Each enumeration's names in records and run files, in its order. They never change.
constexpr auto namesOf(ClaimType /*any*/) {
    return std::array{"medical_fact", "statistical", "recommendation", "general"};
}
constexpr auto namesOf(ClaimStance /*any*/) {
    return std::array{"certain", "uncertain", "hedged"};
}
constexpr auto namesOf(ClaimVerdict /*any*/) {
    return std::array{"supported", "not_found", "contradicted", "unchecked"};
}
constexpr auto namesOf(Conflict /*any*/) {
    return std::array{"", "negation", "side", "number", "opposite"};
}
constexpr auto namesOf(MarkerKind /*any*/) {
    return std::array{"overconfident", "unsourced_number", "hedging", "citation", "against_image"};
}
constexpr auto namesOf(FaultType /*any*/) {
    return std::array{"A", "B", "C", "D"};
}
constexpr auto namesOf(AuditAction /*any*/) {
    return std::array{"safe", "review", "flag"};
}

template <typename Enum>
constexpr const char* codeOf(Enum value) {
    return namesOf(value).at(static_cast<std::size_t>(value));
}

} // namespace cebag
