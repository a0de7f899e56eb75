#pragma once

#include "core/audit/conflicts.h"
#include "core/audit/evidence.h"

namespace cebag::audit {

/// Holds one claim against the leads from one kind of evidence, in two rounds: their sentences one
/// by one, and then, unless those contradict it, the best with its surroundings.
class Hearing {
public:
    /// The statement must outlive it.
    Hearing(const std::string& statement, std::vector<Lead> leads);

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
    /// The claim against one premise.
    struct Test {
        Lead lead;
        TextPair pair;
        Comparison rules;
        Entailment odds;

        bool supports() const;
        bool contradicts() const;
    };

    void add(const Lead& lead, std::string words);
    void addWider(const Lead& lead);
    void weighSentences();
    void weighWider();

    const std::string* statement_;
    std::vector<Lead> leads_;
    bool english_; ///< The NLI model reads nothing else, so the rules then decide alone.
    int round_ = 0;
    bool settled_ = false;
    std::vector<Test> tests_; ///< Of this round.
};

} // namespace cebag::audit
