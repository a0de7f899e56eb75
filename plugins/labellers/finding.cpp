#include "plugins/labellers/finding.h"

#include <algorithm>

namespace cebag::labellers {

namespace {

using std::ranges::any_of;
using Kind = Finding::Kind;

std::string quoted(const Term& term) {
    return "\"" + term.shown + "\"";
}

/// Text copied from a page has its footnote marks stuck to it: "in 19691".
bool isYearWithFootnote(const Term& said, const Term& year) {
    return year.quantity && year.quantity->isYear() && said.quantity &&
           said.quantity->dimension.empty() && said.shown.size() <= 7 &&
           said.shown.starts_with(year.shown);
}

bool isAffirmed(const Reading& text, std::string_view key) {
    return any_of(text.terms, [&](const Term& term) { return term.key == key && !term.negated; });
}

/// "A normal heart and an enlarged liver" has both words of "enlarged heart", but not together.
bool hasOtherFinding(Clause said, Clause wanted) {
    const auto isWanted = [&](const Term& term) {
        return term.isFinding() &&
               any_of(wanted,
                      [&](const Term& own) { return term.implies(own) || own.implies(term); }) &&
               !term.negated;
    };
    return any_of(wanted, &Term::isFinding) && any_of(said, &Term::isFinding) &&
           !any_of(said, isWanted);
}

bool hasBothSides(const Reading& text) {
    return isAffirmed(text, "left") && isAffirmed(text, "right");
}

} // namespace

Finder::Finder(const Question& question, const Reading& reference, const Reading& answer)
    : question_(question),
      reference_(reference),
      answer_(answer),
      clauses_(answer.clauses()),
      ownWords_(std::ranges::count_if(
          answer.terms,
          [&](const Term& term) { return !term.optional && !question.reading.mentions(term); })),
      measures_(any_of(answer.terms, [](const Term& term) {
          return term.quantity && !term.quantity->dimension.empty();
      })) {}

bool Finder::isForeign(const Term& term) const {
    const auto related = [&](const Term& own) { return term.implies(own) || own.implies(term); };
    if (question_.offers(term)) {
        return !reference_.mentions(term) && !any_of(reference_.terms, related);
    }
    return !any_of(reference_.terms, related) && !question_.reading.mentions(term);
}

bool Finder::states(const Term& said, const Term& term) const {
    // A bare number has the reference's unit only if the answer gives no measurement.
    if (said.quantity && term.quantity && said.quantity->dimension.empty() &&
        !term.quantity->dimension.empty() && measures_) {
        return false;
    }
    // The 2 of "2 cm" is no count.
    if (said.quantity && term.quantity && question_.counts && term.quantity->dimension.empty() &&
        said.quantity->dimension == "length" && said.quantity->unit < 1) {
        return false;
    }
    // "The spleen is not seen" answers "Which organ is not seen?".
    const bool echoes =
        question_.reading.denies && !question_.closed && !question_.reading.mentions(term);
    return (!said.negated || echoes) &&
           (said.implies(term) || (question_.dates && isYearWithFootnote(said, term)));
}

/// Whether it only says where the matter is not, as "the left lung is not enlarged" does.
bool Finder::isSetAside(Clause clause) const {
    const Reading& asked = question_.reading;
    return !reference_.denies && !asked.denies && any_of(clause, [&](const Term& term) {
        const bool reversed = (term.key == "smaller" && isAffirmed(asked, "larger")) ||
                              (term.key == "larger" && isAffirmed(asked, "smaller"));
        return reversed ? !asked.mentions(term)
                        : term.negated && !term.optional && asked.mentions(term);
    });
}

/// "No enlarged heart" and "the heart is not enlarged" negate different terms to the same effect,
/// so a denial is sought by the clause.
Finding Finder::findDenial(const Term& term, Clause clause) const {
    const auto denies = [&](const Term& said) {
        return said.negated && !said.optional &&
               any_of(clause, [&](const Term& own) { return own.implies(said); });
    };
    const Term* affirmed = nullptr;
    for (const Clause saidClause : clauses_) {
        const bool denial = any_of(saidClause, denies);
        // "No bleed" denies an acute one too.
        if (term.negated && !term.isFinding() &&
            std::ranges::all_of(saidClause,
                                [&](const Term& said) { return said.optional || denies(said); }) &&
            any_of(saidClause,
                   [&](const Term& said) { return said.isFinding() && denies(said); })) {
            return {Kind::Found};
        }
        for (const Term& said : saidClause) {
            if (said.negated ? term.implies(said)
                             : said.implies(term) && (denial || !term.negated)) {
                return {Kind::Found};
            }
            affirmed = !said.negated && said.implies(term) ? &said : affirmed;
        }
    }
    if (affirmed != nullptr && !term.optional) {
        return {Kind::Contradicted, "Negation: the reference denies " + quoted(*affirmed) + "."};
    }
    return term.negated ? Finding() : explainAbsence(term);
}

/// A long answer's "first" or "one" is seldom the number that was asked for.
bool Finder::isInPassing(const Term& said) const {
    return said.quantity && said.quantity->dimension.empty() && said.quantity->high <= 2 &&
           !question_.counts && ownWords_ > terse;
}

Finding Finder::explainAbsence(const Term& term) const {
    Finding finding{Kind::Missing};
    const auto consider = [&](Kind kind, const Term& said, std::string_view relation) {
        if (kind > finding.kind) {
            finding = {kind, quoted(said) + std::string(relation) + quoted(term) + "."};
        }
    };
    for (const Term& said : answer_.terms) {
        if (said.negated) {
            const auto deniedToo = [&](const Term& own) {
                return own.negated && own.implies(said);
            };
            if (term.implies(said) && !term.optional && !any_of(reference_.terms, deniedToo)) {
                consider(said.implies(term) ? Kind::Contradicted : Kind::Replaced, said,
                         " is negated, against ");
            }
        } else if (term.implies(said) && !question_.reading.mentions(said) &&
                   !reference_.mentions(said)) {
            consider(Kind::Vaguer, said, " is vaguer than ");
        } else if (said.opposes(term) && isForeign(said) && !isInPassing(said)) {
            consider(Kind::Contradicted, said, " contradicts ");
        } else if ((said.rivals(term) || (question_.offers(said) && question_.offers(term))) &&
                   !said.optional && !said.quantity && isForeign(said)) {
            consider(Kind::Replaced, said, " in place of ");
        }
    }
    return finding;
}

/// Whether one text says "both" where the other names the two sides, or the two options.
bool Finder::meansBoth(const Term& term) const {
    if (term.quantity) {
        return question_.counts && term.quantity->covers({2, 2}) && ownWords_ == 1 &&
               isAffirmed(answer_, "bilateral");
    }
    if (term.key == "left" || term.key == "right") {
        return hasBothSides(reference_) && isAffirmed(answer_, "bilateral");
    }
    const auto given = [&](const Term& option) {
        return option.key == "bilateral" || isAffirmed(answer_, option.key);
    };
    return term.key == "bilateral" &&
           (hasBothSides(answer_) ||
            (question_.options.size() > 1 && std::ranges::all_of(question_.options, given) &&
             !question_.offers(term))) &&
           !any_of(clauses_, [&](Clause said) {
               return isSetAside(said) || isNormal(said) || said.front().link == Link::Or;
           });
}

Finding Finder::find(const Term& term, Clause clause) const {
    if (any_of(clause, &Term::negated)) {
        return findDenial(term, clause);
    }
    if (meansBoth(term)) {
        return {Kind::Found};
    }
    const bool elsewhere = term.isAnatomy() && any_of(answer_.terms, [&](const Term& said) {
                               return said.rivals(term) && isForeign(said);
                           });
    for (std::size_t i = 0; i < clauses_.size(); ++i) {
        if (!any_of(clauses_[i], [&](const Term& said) { return states(said, term); }) ||
            isSetAside(clauses_[i]) || (elsewhere && hasOtherFinding(clauses_[i], clause))) {
            continue;
        }
        if (const Term* hedge = listedWith(term, i)) {
            return {Kind::Hedged,
                    "It gives " + quoted(*hedge) + " as well as " + quoted(term) + "."};
        }
        if (const Term* other = question_.dates ? nullptr : preferredTo(term, clause)) {
            return {Kind::Contradicted, quoted(*other) + " contradicts " + quoted(term) + "."};
        }
        return {Kind::Found};
    }
    return explainAbsence(term);
}

} // namespace cebag::labellers
