#pragma once

#include "core/domain/audit.h"
#include "core/domain/evidence.h"
#include "core/identity/own_ids.h"
#include "core/library/library.h"

/// Holds each claim of an answer against the case's report and the user's library.
namespace cebag {

/// Raised whenever an answer may be audited differently.
inline constexpr int auditVersion = 1;

/// In characters.
inline constexpr std::size_t longestAnswer = 50'000;
inline constexpr std::size_t longestReport = 200'000;

struct AuditQuery {
    std::string question; ///< May be empty, as for a draft report.
    std::string answer;
    std::string report; ///< The case's own evidence; may be empty.
    bool hasImage = false;
    std::vector<AnswerToken> tokens; ///< Of the answer, with and without the image, if known.
};

struct Audits {
    std::vector<Audit> audits; ///< One for each query.
    Passages passages;         ///< The texts that their grounds name.
};

/// `library` is null if there is none. The helpers get the texts of all the queries together, and
/// each query fails alone: its action is then Review, with the reason.
Audits auditsOf(std::span<const AuditQuery> queries, const Library* library, Services& services,
                const std::stop_token& stop);

/// All that a model should read to answer again: the report, and the library's passages that are
/// nearest to the question. Throws an Error if there is neither.
std::string evidenceFor(const AuditQuery& query, const Library* library, Services& services,
                        const std::stop_token& stop);

} // namespace cebag
