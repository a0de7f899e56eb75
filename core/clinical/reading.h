#pragma once

#include "core/clinical/lexicon.h"
#include "core/clinical/quantity.h"

namespace cebag::clinical {

/// What stands between a term and the one before it. Anything but None starts a clause.
enum class Link { None, Comma, And, Or, Break, Sentence };

/// One thing that a text speaks of.
struct Term {
    std::string key;   ///< The same for synonyms; empty for a quantity.
    std::string shown; ///< As the text has it.
    std::optional<Quantity> quantity;
    const Concept* meaning = nullptr;
    Link link = Link::None;
    bool negated = false;
    bool optional = false; ///< An answer may leave it unsaid.
    bool capital = false;

    /// Whether it is `other`, or a kind or part of it. Negation plays no part in these three.
    bool implies(const Term& other) const;
    /// Whether one thing cannot be both: left and right, T1 and T2, 5 mm and 5 cm.
    bool opposes(const Term& other) const;
    /// Whether it opposes `other`, or is another thing of its class, as one organ is to another.
    bool rivals(const Term& other) const;
    /// A letter, or a word with digits in it, as in "hepatitis B" and "L4".
    bool isCode() const;
    bool isKnown() const { return !meaning->broader.empty() || !meaning->poles.empty(); }
    bool isAnatomy() const { return meaning->broader.contains("anatomy"); }
    bool isFinding() const { return key == "abnormal" || meaning->broader.contains("abnormal"); }
};

using Clause = std::span<const Term>;

/// Whether it calls something normal.
bool isNormal(Clause clause);

/// A text, as the rules see it.
struct Reading {
    std::vector<Term> terms;
    std::string stems;     ///< Those of all its words, each between spaces.
    bool yes = false;      ///< It has an outright "yes".
    bool no = false;       ///< It has a "no" that stands alone.
    bool affirms = false;  ///< It says that something is there or is so, as "present" does.
    bool denies = false;   ///< It has a negation.
    bool declines = false; ///< It says that it cannot tell. What it cannot tell is in no term.

    std::vector<Clause> clauses() const;
    bool has(std::string_view stemsInOrder) const;
    /// Whether it has a part of the body, a finding, a side, a measurement or the like.
    bool isClinical() const;
    /// Whether a term is the same as this one, negated or not.
    bool mentions(const Term& term) const;
};

/// Takes time in proportion to the text's length. For `numbered`, see quantityAt().
Reading readingOf(std::string_view text, bool numbered = false);

} // namespace cebag::clinical
