#pragma once

#include "core/audit/evidence.h"
#include "core/domain/audit.h"

namespace cebag::audit {

/// Holds one claim against the leads from one kind of evidence, in two rounds: their sentences one
/// by one, and then, if that left it open, with their surroundings.
class Hearing {
public:
    /// Both must outlive it.
    Hearing(const std::string& statement, const clinical::Reading& claim, std::vector<Lead> leads);

    /// Call want(), then fetch, then weigh(), for each round.
    void want(Entailments& entailments);
    /// Throws an Error if the NLI model failed on one of its pairs.
    void weigh(const Entailments& entailments);

    ClaimVerdict verdict = ClaimVerdict::NotFound;
    Conflict conflict = Conflict::None;
    std::optional<Lead> ground;
    float entailment = 0;
    float contradiction = 0;

private:
    struct Premise {
        std::size_t lead = 0;
        std::string text;
    };

    std::vector<Premise> widerPremises() const;
    bool repeats(const Lead& lead) const;
    void weigh(const Premise& premise, const Entailment& odds);

    const std::string* statement_;
    const clinical::Reading* claim_;
    std::vector<Lead> leads_;
    bool english_; ///< The NLI model reads nothing else, so the rules then decide alone.
    int round_ = 0;
    std::vector<Premise> premises_;
};

} // namespace cebag::audit
