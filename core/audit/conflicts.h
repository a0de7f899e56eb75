#pragma once

#include "core/clinical/reading.h"
#include "core/domain/audit.h"

/// What an NLI model overlooks too often to be trusted with: a negation, a side, a number.
namespace cebag::audit {

struct Comparison {
    /// The passage says the other thing, where it speaks of the same.
    std::set<Conflict> conflicts;
    /// The claim has a side, a number, a period or a denial that the passage does not give.
    bool unbacked = false;
    /// It decides nothing: it speaks of another organ or person, or its title of the opposite, as
    /// acute is of chronic.
    bool elsewhere = false;
    /// It denies only some of what the claim speaks of, and so cannot contradict it.
    bool inPart = false;
    /// The share of the claim's other terms that the passage has, apart from its title's.
    double overlap = 0;
    /// The claim has every term of the passage, as one of several findings has "No mass".
    bool within = false;

    bool allowsSupport() const { return conflicts.empty() && !unbacked && !elsewhere; }
};

Comparison compare(const clinical::Reading& claim, const clinical::Reading& passage,
                   const clinical::Reading& title);

/// The share of one's terms that the other has, whether it affirms or denies them. Those of `title`
/// do not count.
double shareOf(const clinical::Reading& part, const clinical::Reading& whole,
               const clinical::Reading& title = {});

/// Whether the passage has each of the claim's numbers, in any unit that makes it the same.
bool givesNumbers(const clinical::Reading& passage, const clinical::Reading& claim);

/// Left, right or bilateral.
bool isSide(const clinical::Term& term);

/// Whether `own` gives the same number as `said`, or else names it or a kind of it.
bool agrees(const clinical::Term& own, const clinical::Term& said);

} // namespace cebag::audit
