#pragma once

#include "core/clinical/question.h"

namespace cebag::labellers {

using namespace clinical;

/// What an answer does with one term of the reference.
struct Finding {
    enum class Kind { Found, Missing, Vaguer, Hedged, Replaced, Contradicted };

    Kind kind = Kind::Missing;
    std::string note;
};

/// Looks for the terms of one reference in one answer. All three must outlive it.
class Finder {
public:
    Finder(const Question& question, const Reading& reference, const Reading& answer);

    /// `term` is one of `clause`, which is one of the reference's.
    Finding find(const Term& term, Clause clause) const;
    /// Whether neither the reference nor the question accounts for this term of the answer.
    bool isForeign(const Term& term) const;

private:
    /// In words of an answer's own. In a longer one, "or" mostly gives another name for the same
    /// thing, and a list gives background.
    static constexpr std::ptrdiff_t terse = 4;
    static constexpr std::ptrdiff_t brief = 10;

    bool states(const Term& said, const Term& term) const;
    bool isSetAside(Clause clause) const;
    bool isInPassing(const Term& said) const;
    bool meansBoth(const Term& term) const;
    Finding findDenial(const Term& term, Clause clause) const;
    Finding explainAbsence(const Term& term) const;
    bool competes(const Term& said, const Term& term, bool either) const;
    const Term* listedWith(const Term& term, std::size_t clause) const;
    bool contends(const Term& said, const Term& term, Clause clause) const;
    const Term* preferredTo(const Term& term, Clause clause) const;

    const Question& question_;
    const Reading& reference_;
    const Reading& answer_;
    std::vector<Clause> clauses_; ///< The answer's.
    std::ptrdiff_t ownWords_;     ///< How many of its terms the question lacks.
    bool measures_;               ///< It has a number with a unit.
};

} // namespace cebag::labellers
