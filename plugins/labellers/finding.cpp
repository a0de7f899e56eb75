#include "plugins/labellers/finding.h"

#include <algorithm>

namespace cebag::labellers {

namespace {

using std::ranges::any_of;
using Kind = Finding::Kind;

/// In a longer answer, "or" mostly gives another name for the same thing.
constexpr std::size_t shortAnswer = 8;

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

bool isNormal(Clause clause) {
    return any_of(clause, [](const Term& term) { return term.key == "abnormal" && term.negated; });
}

bool hasBothSides(const Reading& text) {
    return isAffirmed(text, "left") && isAffirmed(text, "right");
}

} // namespace

Finder::Finder(const Question& question, const Reading& reference, const Reading& answer)
    : question_(question), reference_(reference), answer_(answer), clauses_(answer.clauses()) {}

bool Finder::isForeign(const Term& term) const {
    const auto related = [&](const Term& own) { return term.implies(own) || own.implies(term); };
    if (question_.offers(term)) {
        return !reference_.mentions(term) && !any_of(reference_.terms, related);
    }
    return !any_of(reference_.terms, related) && !question_.reading.mentions(term);
}

bool Finder::states(const Term& said, const Term& term) const {
    // The 2 of "2 cm" is no count.
    if (said.quantity && term.quantity && question_.counts && term.quantity->dimension.empty() &&
        said.quantity->dimension == "length" && said.quantity->unit < 1) {
        return false;
    }
    return !said.negated &&
           (said.implies(term) || (question_.dates && isYearWithFootnote(said, term)));
}

/// Whether it only says where the matter is not, as "the left lung is not enlarged" does.
bool Finder::isSetAside(Clause clause) const {
    const Reading& asked = question_.reading;
    return !reference_.denies && !asked.denies && any_of(clause, [&](const Term& term) {
        const bool reversed = (term.key == "smaller" && isAffirmed(asked, "larger")) ||
                              (term.key == "larger" && isAffirmed(asked, "smaller"));
        return reversed ? !asked.mentions(term) : term.negated && !term.optional && asked.mentions(term);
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
        for (const Term& said : saidClause) {
            if (said.negated ? term.implies(said) : said.implies(term) && (denial || !term.negated)) {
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

Finding Finder::explainAbsence(const Term& term) const {
    Finding finding{Kind::Missing};
    const auto consider = [&](Kind kind, const Term& said, std::string_view relation) {
        if (kind > finding.kind) {
            finding = {kind, quoted(said) + std::string(relation) + quoted(term) + "."};
        }
    };
    for (const Term& said : answer_.terms) {
        if (said.negated) {
            if (term.implies(said) && !term.optional && !reference_.denies) {
                consider(said.implies(term) ? Kind::Contradicted : Kind::Replaced, said,
                         " is negated, against ");
            }
        } else if (term.implies(said) && !question_.reading.mentions(said) && !reference_.mentions(said)) {
            consider(Kind::Vaguer, said, " is vaguer than ");
        } else if (said.opposes(term) && isForeign(said)) {
            consider(Kind::Contradicted, said, " contradicts ");
        } else if ((said.rivals(term) || (question_.offers(said) && question_.offers(term))) &&
                   !said.optional && isForeign(said)) {
            consider(Kind::Replaced, said, " in place of ");
        }
    }
    return finding;
}

/// Another answer that stands beside the right one: "CT or MRI", "left lung and right lung".
const Term* Finder::listedWith(const Term& term, std::size_t clause) const {
    for (const std::size_t next : {clause - 1, clause + 1}) {
        if (next >= clauses_.size()) {
            continue;
        }
        const Link link = clauses_[std::max(clause, next)].front().link;
        const bool brief = answer_.terms.size() <= shortAnswer + question_.reading.terms.size();
        const auto competes = [&](const Term& said) {
            if (said.negated || said.optional || !isForeign(said)) {
                return false;
            }
            const bool offered = question_.offers(said) && question_.offers(term);
            return offered || (link == Link::Or ? said.opposes(term) || brief
                                                : brief && said.opposes(term) && !(said.quantity && link == Link::Comma));
        };
        const auto fits = [&](const Term& said) {
            return competes(said) || said.optional || (!said.negated && !isForeign(said));
        };
        const Clause other = clauses_[next];
        if (link <= Link::Or && (link == Link::Or || std::ranges::all_of(other, fits))) {
            if (const auto found = std::ranges::find_if(other, competes); found != other.end()) {
                return &*found;
            }
        }
    }
    return nullptr;
}

/// Of an answer that names both sides, or both options, the one that it gives: that which is said
/// with more of the reference, or else of the question, or else first. Null if that is `term`.
const Term* Finder::preferredTo(const Term& term, Clause clause) const {
    const Term* best = nullptr;
    std::pair<std::ptrdiff_t, std::ptrdiff_t> most{-1, -1};
    for (const Clause saidClause : clauses_) {
        const auto shared = [&](Clause terms) {
            return std::ranges::count_if(terms, [&](const Term& own) {
                return !own.optional && &own != &term && !own.opposes(term) && !question_.offers(own) &&
                       any_of(saidClause, [&](const Term& said) { return said.implies(own); });
            });
        };
        const auto stated = [&](const Term& said) { return states(said, term); };
        const auto first = std::ranges::find_if(saidClause, [&](const Term& said) {
            const bool offered = question_.offers(said) && question_.offers(term) && isForeign(said);
            return stated(said) || offered ||
                   (!said.negated && said.opposes(term) && !question_.supplies(said) &&
                    !any_of(clause, [&](const Term& own) { return said.implies(own); }));
        });
        if (first == saidClause.end() || isSetAside(saidClause) || isNormal(saidClause)) {
            continue;
        }
        const std::pair weight{shared(clause), shared(question_.reading.terms)};
        // Without "or", a second side in the reference or a second number is no rival by its place.
        const bool byPlace = !term.quantity && (stated(*first) || isForeign(*first));
        const bool right = stated(*first) || (!byPlace && any_of(saidClause, stated));
        if (byPlace ? weight > most || (right && best && !isForeign(*best) && weight.first == most.first)
                    : weight.first > most.first || (right && weight.first == most.first)) {
            best = right ? nullptr : &*first;
            most = weight;
        }
    }
    return best;
}

/// Whether one text says "both" where the other names the two sides, or the two options.
bool Finder::meansBoth(const Term& term) const {
    if (term.key == "left" || term.key == "right") {
        return hasBothSides(reference_) && isAffirmed(answer_, "bilateral");
    }
    const auto given = [&](const Term& option) {
        return option.key == "bilateral" || isAffirmed(answer_, option.key);
    };
    return term.key == "bilateral" &&
           (hasBothSides(answer_) || (question_.options.size() > 1 && std::ranges::all_of(question_.options, given) &&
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
    for (std::size_t i = 0; i < clauses_.size(); ++i) {
        if (!any_of(clauses_[i], [&](const Term& said) { return states(said, term); }) ||
            isSetAside(clauses_[i])) {
            continue;
        }
        if (const Term* hedge = listedWith(term, i)) {
            return {Kind::Hedged, "It gives " + quoted(*hedge) + " as well as " + quoted(term) + "."};
        }
        if (const Term* other = preferredTo(term, clause)) {
            return {Kind::Contradicted, quoted(*other) + " contradicts " + quoted(term) + "."};
        }
        return {Kind::Found};
    }
    return explainAbsence(term);
}

} // namespace cebag::labellers
