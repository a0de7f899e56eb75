#pragma once

#include "core/clinical/reading.h"
#include "core/domain/audit.h"

/// What an NLI model overlooks too often to be trusted with: a negation, a side, a number.
namespace cebag::audit {

struct Comparison {
    /// The passage says the other thing, where it speaks of the same.
    std::set<Conflict> conflicts;
    /// The claim has a side, a number or a period that the passage does not give.
    bool unbacked = false;
    /// The share of the claim's other terms that the passage has.
    double overlap = 0;

    bool allowsSupport() const { return conflicts.empty() && !unbacked; }
};

Comparison compare(const clinical::Reading& claim, const clinical::Reading& passage);

/// The share of one's terms that the other has, whether it affirms or denies them.
double shareOf(const clinical::Reading& part, const clinical::Reading& whole);

/// Whether the passage has each of the claim's numbers, in any unit that makes it the same.
bool givesNumbers(const clinical::Reading& passage, const clinical::Reading& claim);

/// Left, right or bilateral.
bool isSide(const clinical::Term& term);

/// Whether `own` gives the same number as `said`, or else names it or a kind of it.
bool agrees(const clinical::Term& own, const clinical::Term& said);

} // namespace cebag::audit
