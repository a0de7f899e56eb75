#pragma once

#include "core/domain/evidence.h"
#include "core/identity/own_ids.h"

#include <map>
#include <span>

namespace cebag {

/// An answer with its audit, and with what a reviewer has said of both.
struct AuditedAnswer {
    std::string id; ///< One that identifies nobody; may be empty.
    std::string question;
    std::string answer;
    Audit audit;
    std::optional<bool> review;            ///< Whether it is hallucinated.
    std::map<TextSpan, bool> claimReviews; ///< Whether each is wrong.
    std::optional<MarkedWords> words;      ///< If the span detector was asked.
};

/// The stretches that the span detector doubts, in quotation marks, or else why there are none;
/// empty if it was not asked.
std::string describeWords(const AuditedAnswer& one);

/// The order of a review: the riskiest first. One that could not be checked counts as just worth a
/// review.
double priorityOf(const Audit& audit);

/// A page of HTML, the riskiest answer first, each with its disclaimer. It quotes only the evidence
/// that is in `passages`: a report, or a file's name, may identify a patient.
std::string auditReportOf(std::span<const AuditedAnswer> answers, const Passages& passages);

} // namespace cebag
