/// The part of Finder that weighs an answer which has the right term and a wrong one too.

#include "plugins/labellers/finding.h"

#include <algorithm>
#include <tuple>

namespace cebag::labellers {

using std::ranges::any_of;

/// Whether a term that is listed beside `term` is a second answer, and no mere addition.
bool Finder::competes(const Term& said, const Term& term, bool either) const {
    if (said.negated || said.optional || (question_.dates && !measures_)) {
        return said.negated && either && said.implies(term);
    }
    if (!isForeign(said)) {
        return false;
    }
    if (question_.offers(said) && question_.offers(term)) {
        return true;
    }
    return either ? said.rivals(term) ||
                        (ownWords_ <= terse && (question_.clinical || reference_.isClinical()))
                  : said.opposes(term) && ownWords_ <= (said.quantity ? terse : brief);
}

/// Another answer in the list that holds the right one: "CT or MRI", "liver, lung, brain".
const Term* Finder::listedWith(const Term& term, std::size_t clause) const {
    const auto isItem = [&](std::size_t at) {
        return std::ranges::count_if(clauses_[at], [&](const Term& said) {
                   return !said.optional && (said.negated ? !said.implies(term)
                                                          : isForeign(said) && !said.rivals(term));
               }) <= (clauses_[std::max(at, clause)].front().link == Link::Or ? 1 : 0);
    };
    std::size_t first = clause;
    std::size_t last = clause;
    while (first > 0 && clauses_[first].front().link <= Link::Or && isItem(first - 1)) {
        --first;
    }
    while (last + 1 < clauses_.size() && clauses_[last + 1].front().link <= Link::Or &&
           isItem(last + 1)) {
        ++last;
    }
    const auto list = std::span(clauses_).subspan(first, last - first + 1);
    const bool either =
        any_of(list.subspan(1), [](Clause item) { return item.front().link == Link::Or; });
    int others = 0;
    for (const Clause item : list) {
        if (item.data() == clauses_[clause].data()) {
            continue;
        }
        const auto rival = std::ranges::find_if(
            item, [&](const Term& said) { return competes(said, term, either); });
        if (rival != item.end()) {
            return &*rival;
        }
        const auto other = std::ranges::find_if(item, [&](const Term& said) {
            return !said.negated && said.rivals(term) && isForeign(said);
        });
        if (other != item.end() && ownWords_ <= brief && ++others == 2) {
            return &*other;
        }
    }
    return nullptr;
}

/// Whether it could be the answer's choice in place of `term`, which is one of `clause`.
bool Finder::contends(const Term& said, const Term& term, Clause clause) const {
    if (said.negated || said.optional ||
        any_of(clause, [&](const Term& own) { return said.implies(own); })) {
        return false;
    }
    if (!said.opposes(term)) {
        return question_.offers(said) && question_.offers(term) && isForeign(said);
    }
    // Sentences are full of other numbers, so only counts and the reference's own contend.
    if (said.quantity) {
        const bool count =
            question_.counts && ownWords_ <= terse && said.quantity->dimension.empty();
        return reference_.mentions(said) || (count && isForeign(said));
    }
    return !question_.supplies(said);
}

/// Of an answer that names both sides, or both options, the one that it gives: that which is said
/// with more of the reference, or else of the question, or else first. Null if that is `term`.
const Term* Finder::preferredTo(const Term& term, Clause clause) const {
    const auto stated = [&](const Term& said) { return states(said, term); };
    const Term* best = nullptr;
    std::tuple<std::ptrdiff_t, bool, std::ptrdiff_t> most{-1, false, -1};
    for (const Clause saidClause : clauses_) {
        const auto first = std::ranges::find_if(saidClause, [&](const Term& said) {
            return stated(said) || contends(said, term, clause);
        });
        if (first == saidClause.end() || isSetAside(saidClause) || isNormal(saidClause)) {
            continue;
        }
        const auto shared = [&](Clause terms) {
            return std::ranges::count_if(terms, [&](const Term& own) {
                return !own.optional && &own != &term && !own.opposes(term) &&
                       !question_.offers(own) &&
                       any_of(saidClause, [&](const Term& said) { return said.implies(own); });
            });
        };
        // What the reference itself has elsewhere can win only by the reference's own words.
        const bool inReference = reference_.mentions(*first) && !stated(*first);
        const bool right = inReference ? any_of(saidClause, stated) : stated(*first);
        const std::tuple weight{shared(clause), right || !inReference,
                                shared(question_.reading.terms)};
        if (weight > most) {
            best = right ? nullptr : &*first;
            most = weight;
        }
    }
    return best;
}

} // namespace cebag::labellers
