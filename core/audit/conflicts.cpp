#include "core/audit/conflicts.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace cebag::audit {

namespace {

using clinical::Quantity;
using clinical::Reading;
using clinical::Term;

/// The ends that were stated. "Up to 8 g" follows from "up to 4 g", but is another dose.
std::vector<double> endsOf(const Quantity& quantity, bool inUnits) {
    const double unit = inUnits ? quantity.unit : 1;
    std::vector<double> ends;
    if (quantity.low != 0 || quantity.high == 0) {
        ends.push_back(quantity.low * unit);
    }
    if (quantity.high != std::numeric_limits<double>::max()) {
        ends.push_back(quantity.high * unit);
    }
    return ends;
}

/// 1 for "at least", -1 for "at most", and otherwise 0.
int boundOf(const Quantity& quantity) {
    if (quantity.high == std::numeric_limits<double>::max()) {
        return 1;
    }
    return quantity.low == 0 && quantity.high > 0 ? -1 : 0;
}

bool isComparable(const Quantity& one, const Quantity& other) {
    return one.dimension == other.dimension && one.isYear() == other.isYear();
}

bool isSameNumber(const Quantity& own, const Quantity& said) {
    // "Over 65" may be "65 years", but a dose or a size is nothing without its unit.
    const bool loose =
        said.dimension.empty() ||
        (own.dimension.empty() && (said.dimension == "time" || said.dimension == "share"));
    const bool inUnits = own.dimension == said.dimension;
    const std::vector<double> given = endsOf(own, inUnits);
    return (inUnits || loose) && std::ranges::all_of(endsOf(said, inUnits), [&](double end) {
               return std::ranges::any_of(given, [&](double other) {
                   return std::abs(other - end) <= 1e-9 * std::abs(end);
               });
           });
}

/// "Day" for "daily" too; empty if it is no period, nor what a dose may be given per.
std::string_view periodOf(std::string_view word) {
    static const std::map<std::string_view, std::string_view> periods{
        {"hour", "hour"},   {"hourly", "hour"},   {"day", "day"},   {"daily", "day"},
        {"night", "day"},   {"nightly", "day"},   {"week", "week"}, {"weekly", "week"},
        {"month", "month"}, {"monthly", "month"}, {"year", "year"}, {"yearly", "year"},
        {"annual", "year"}, {"annually", "year"}, {"kg", "kg"},     {"kilogram", "kg"},
        {"minute", "min"},  {"min", "min"}};
    const auto found = periods.find(word.substr(0, word.size() - (word.ends_with('s') ? 1 : 0)));
    return found == periods.end() ? "" : found->second;
}

std::string_view periodOf(const Term& term) {
    return periodOf(term.shown);
}

/// Whether it has a period that the passage lacks, as a word or as a number's unit. Years may go
/// unsaid in an age, and so where the passage names no other.
bool lacksPeriod(const Reading& passage, const Term& said) {
    const auto endOf = [](const Term& term) {
        return periodOf(std::string_view(term.shown).substr(term.shown.rfind(' ') + 1));
    };
    const std::string_view period = endOf(said);
    const auto gives = [&](const Term& own) {
        return endOf(own) == period ||
               (own.quantity && said.quantity && isComparable(*own.quantity, *said.quantity) &&
                agrees(own, said));
    };
    return !period.empty() && std::ranges::none_of(passage.terms, gives) &&
           (period != "year" || std::ranges::any_of(passage.terms, [&](const Term& own) {
                return !endOf(own).empty();
            }));
}

/// The stemmer leaves short words whole, as it must "note" and "not", and so "cure" and "cured".
bool isInflection(const Term& one, const Term& other) {
    const auto& [shorter, longer] = std::minmax(
        one.key, other.key, [](const auto& a, const auto& b) { return a.size() < b.size(); });
    return shorter.size() >= 3 && longer.starts_with(shorter) &&
           (longer.substr(shorter.size()) == "d" || longer.substr(shorter.size()) == "ed" ||
            longer.substr(shorter.size()) == "ing");
}

bool opposes(const Term& own, const Term& said) {
    if (own.quantity && said.quantity) {
        return isComparable(*own.quantity, *said.quantity);
    }
    if (!periodOf(said).empty()) {
        return !periodOf(own).empty();
    }
    return own.opposes(said);
}

/// Each term's place, with a gap at each clause and a wide one at each sentence.
std::vector<double> placesOf(const Reading& reading) {
    std::vector<double> places;
    double place = 0;
    for (const Term& term : reading.terms) {
        place += term.link == clinical::Link::None ? 1 : 3;
        place += term.link == clinical::Link::Sentence ? 9 : 0;
        places.push_back(place);
    }
    return places;
}

/// Finds where a passage speaks of each term of a claim.
class Aligner {
public:
    /// The best mention of some kind, and how alike its surroundings are to the claim's.
    struct Mention {
        const Term* term = nullptr;
        double fit = -1;
    };

    Aligner(const Reading& claim, const Reading& passage)
        : claim_(&claim), passage_(&passage), said_(placesOf(claim)), own_(placesOf(passage)) {
        for (const Term& term : claim.terms) {
            std::vector<std::size_t>& found = mentions_.emplace_back();
            for (std::size_t at = 0; at < own_.size(); ++at) {
                if (agrees(passage.terms[at], term)) {
                    found.push_back(at);
                }
            }
        }
    }

    Mention best(std::size_t term, const auto& suits) const {
        Mention best;
        for (std::size_t at = 0; at < own_.size(); ++at) {
            if (suits(passage_->terms[at])) {
                if (const double fit = fitOf(term, at); fit > best.fit) {
                    best = {&passage_->terms[at], fit};
                }
            }
        }
        return best;
    }

private:
    double fitOf(std::size_t term, std::size_t at) const {
        double fit = 0;
        for (std::size_t other = 0; other < said_.size(); ++other) {
            double nearest = 0;
            for (const std::size_t mention : mentions_[other]) {
                if (other != term && mention != at && !claim_->terms[other].optional) {
                    nearest = std::max(nearest, 1 / (2 + std::abs(own_[mention] - own_[at])));
                }
            }
            fit += nearest / (2 + std::abs(said_[other] - said_[term]));
        }
        return fit;
    }

    const Reading* claim_;
    const Reading* passage_;
    std::vector<double> said_;
    std::vector<double> own_;
    std::vector<std::vector<std::size_t>> mentions_;
};

Conflict conflictOver(const Term& said) {
    if (said.quantity || !periodOf(said).empty()) {
        return Conflict::Number;
    }
    return isSide(said) ? Conflict::Side : Conflict::Opposite;
}

/// A range counts if both its ends are there, as in "between the ages of 5 and 15".
bool has(const Reading& text, const Term& said) {
    const auto hasOne = [&](const Term& wanted) {
        return std::ranges::any_of(text.terms,
                                   [&](const Term& own) { return agrees(own, wanted); });
    };
    if (!said.quantity) {
        return hasOne(said);
    }
    return std::ranges::all_of(endsOf(*said.quantity, false), [&](double end) {
        return hasOne(
            {.quantity = Quantity{end, end, 0, said.quantity->dimension, said.quantity->unit}});
    });
}

/// Whether the passage denies only some of it, as "no new nodule" and "no change in the nodule" do,
/// where the claim has no such word.
bool isDeniedInPart(const Term& own, const Reading& passage, const Reading& claim) {
    static constexpr auto limits = std::to_array<std::string_view>(
        {"new", "large", "significant", "other", "additional", "further", "acute", "suspicious",
         "residual", "recurrent", "displaced", "change", "increase", "growth", "left", "right"});
    for (const Term* term = &own;
         term != passage.terms.data() && term->link == clinical::Link::None;) {
        --term;
        if (term->negated && std::ranges::count(limits, term->shown) > 0 && !has(claim, *term)) {
            return true;
        }
    }
    return false;
}

void weighDenials(Comparison& found, const Term& said, const Term& own, const Reading& claim,
                  const Reading& passage) {
    if (own.negated && isDeniedInPart(own, passage, claim)) {
        found.unbacked |= said.negated;
        found.inPart = true;
    } else if (own.negated != said.negated &&
               // Elsewhere than on a finding, a negation may sit on another word and mean the same.
               (said.isFinding() || !(said.negated ? passage : claim).denies)) {
        found.conflicts.insert(Conflict::Negation);
    }
}

/// True if they conflict. "No left effusion" and "a right effusion" agree well enough.
bool weighOpposites(Comparison& found, const Term& said, const Term& own) {
    const Conflict kind = conflictOver(said);
    if (kind == Conflict::Number || (!said.negated && !own.negated)) {
        found.conflicts.insert(kind);
        return true;
    }
    found.unbacked |= kind == Conflict::Side || said.negated == own.negated;
    return false;
}

} // namespace

bool isSide(const Term& term) {
    return term.key == "left" || term.key == "right" || term.key == "bilateral";
}

bool agrees(const Term& own, const Term& said) {
    if (own.quantity || said.quantity) {
        return own.quantity && said.quantity && isSameNumber(*own.quantity, *said.quantity) &&
               (own.negated != said.negated ||
                boundOf(*own.quantity) * boundOf(*said.quantity) >= 0);
    }
    return periodOf(said).empty() ? own.implies(said) || isInflection(own, said)
                                  : periodOf(own) == periodOf(said);
}

Comparison compare(const Reading& claim, const Reading& passage, const Reading& title) {
    const Aligner aligner(claim, passage);
    Comparison found;
    double firm = 0;
    for (std::size_t at = 0; at < claim.terms.size(); ++at) {
        const Term& said = claim.terms[at];
        if (said.optional || (has(title, said) && !said.negated)) {
            continue;
        }
        const auto isOther = [&](const Term& own) {
            return !agrees(own, said) && opposes(own, said);
        };
        auto same = aligner.best(at, [&](const Term& own) { return agrees(own, said); });
        if (same.term == nullptr && said.isFinding()) {
            // "No lesion" denies a cyst.
            same =
                aligner.best(at, [&](const Term& own) { return own.negated && said.implies(own); });
        }
        // The pleura is named in the findings of a lung.
        const auto isOtherOrgan = [&](const Term& own) {
            return said.isAnatomy() && own.isAnatomy() && !said.implies(own) && !has(claim, own) &&
                   !own.implies(said) && !own.key.starts_with("pleura");
        };
        found.elsewhere |= aligner.best(at, isOtherOrgan).fit > std::max(2 * same.fit, 0.0);
        const auto other = aligner.best(at, isOther);
        const Conflict kind = conflictOver(said);
        found.unbacked |= lacksPeriod(passage, said);
        found.elsewhere |= same.term == nullptr && kind == Conflict::Opposite &&
                           std::ranges::any_of(title.terms, [&](const Term& own) {
                               return isOther(own) && !claim.mentions(own);
                           });
        const bool inTwoParts = same.term == nullptr && said.quantity &&
                                boundOf(*said.quantity) == 0 && has(passage, said);
        // An opposite that the claim has too belongs to that part of it.
        if (other.fit > std::max(same.fit, 0.0) && !inTwoParts &&
            (kind != Conflict::Opposite || !claim.mentions(*other.term))) {
            firm += weighOpposites(found, said, *other.term) ? 0 : 1;
        } else if (same.term != nullptr) {
            ++firm;
            ++found.overlap;
            weighDenials(found, said, *same.term, claim, passage);
        } else if (!has(title, said)) {
            ++firm;
            found.unbacked |= isSide(said) || (said.negated && said.isFinding()) ||
                              (said.quantity && !inTwoParts && said.shown != "once");
        }
    }
    found.overlap /= std::max(firm, 1.0);
    found.within = shareOf(passage, claim) == 1;
    return found;
}

double shareOf(const Reading& part, const Reading& whole, const Reading& title) {
    double firm = 0;
    double shared = 0;
    for (const Term& said : part.terms) {
        if (!said.optional && !has(title, said)) {
            ++firm;
            shared += has(whole, said) ? 1 : 0;
        }
    }
    return shared / std::max(firm, 1.0);
}

bool givesNumbers(const Reading& passage, const Reading& claim) {
    return std::ranges::all_of(
        claim.terms, [&](const Term& said) { return !said.quantity || has(passage, said); });
}

} // namespace cebag::audit
