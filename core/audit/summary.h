#pragma once

#include "core/domain/audit.h"
#include "core/identity/own_ids.h"
#include "core/library/library.h"

#include <map>

/// Audits in words and figures, as the window, the terminal and the export all give them.
namespace cebag {

inline constexpr double reviewRisk = 0.4;
inline constexpr double flagRisk = 0.7;

AuditAction actionFor(double risk);

/// Rounded down, so that it never seems to be in the next band.
std::string riskInWords(double risk);
/// "Flag, risk 0.91".
std::string headlineOf(const Audit& audit);

/// "No concern found", never "safe".
std::string titleOf(AuditAction action);
std::string titleOf(ClaimVerdict verdict);
std::string titleOf(MarkerKind kind);
std::string titleOf(ClaimType type);
/// "B imaging".
std::string titleOf(FaultType type);
/// "Contradicted: another side".
std::string verdictOf(const Claim& claim);
/// What goes before its quotation: "Closest: " if that decided nothing.
std::string leadOf(const Claim& claim);
/// A sign that tells verdicts apart without colour.
std::string signOf(ClaimVerdict verdict);
/// "Citation (not found): doi:10.1000/1".
std::string describe(const Marker& marker, std::string_view answer);

/// What goes with an answer wherever it is passed on.
std::string disclaimerOf(const Audit& audit);

/// A ground, with its text.
struct Quote {
    std::string source; ///< "The case's report", or a file with its page or row.
    std::string title;
    std::string before; ///< These two are some of what stands around the sentence.
    std::string sentence;
    std::string after;
};

/// Empty if the claim has no ground, or `passages` lacks its text.
std::optional<Quote> quoteOf(const Claim& claim, const Passages& passages);

/// A library's passage as the private index keeps it: its source, its title and its text. One hash
/// covers them all, since that of a file's name alone could be undone by guessing.
std::string storedFormOf(const Library::Passage& passage);

/// The counts over one audit or many.
struct AuditTally {
    std::size_t answers = 0;
    std::map<AuditAction, std::size_t> actions;
    std::map<ClaimVerdict, std::size_t> verdicts;
    std::map<FaultType, std::size_t> types; ///< These two count answers.
    std::map<MarkerKind, std::size_t> markers;
    std::size_t checked = 0; ///< The answers that have a risk, which alone ACHMI counts.
    std::size_t withHallucinated = 0;
    std::size_t components = 0;
    std::size_t hallucinated = 0;

    void add(const Audit& audit);
    /// Hallucinated components among all, and answers that have one among all.
    std::optional<double> achmiI() const;
    std::optional<double> achmiS() const;

    /// Names with their values: actions, claims, types, markers and ACHMI.
    std::vector<std::pair<std::string, std::string>> lines() const;
};

} // namespace cebag
