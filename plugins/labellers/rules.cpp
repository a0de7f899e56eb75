#include "plugins/labellers/rules.h"

#include "plugins/labellers/finding.h"

#include <algorithm>

namespace cebag::labellers {

namespace {

using std::ranges::any_of;
using Kind = Finding::Kind;
using Open = Ruling::Open;

constexpr double hedgeCredit = 0.5;
/// For an answer that lacks next to nothing of the reference.
constexpr double mostCredit = 0.9;

bool isFirm(const Term& term) {
    return !term.optional;
}

Ruling declined() {
    return {0, "It declines to answer."};
}

/// The terms of the reference that an answer must have.
std::vector<const Term*> neededOf(const Question& question, const Reading& reference) {
    const auto those = [&](const auto& wanted) {
        std::vector<const Term*> found;
        for (const Term& term : reference.terms) {
            if (wanted(term)) {
                found.push_back(&term);
            }
        }
        return found;
    };
    auto needed = those([&](const Term& term) { return isFirm(term) && !question.supplies(term); });
    if (needed.empty()) {
        needed = those([&](const Term& term) { return !question.supplies(term); });
    }
    if (needed.empty()) {
        needed = those(isFirm);
    }
    if (needed.empty()) {
        needed = those([](const Term&) { return true; });
    }
    return needed;
}

/// What the answer does with the reference's terms, taken together.
struct Tally {
    double found = 0;
    Finding worst{Kind::Found};
    const Term* lacking = nullptr;
    bool lacksDeciding = false; ///< A side, a number or the like, which no other words can give.

    void add(const Term& term, Finding finding) {
        if (finding.kind == Kind::Found || finding.kind == Kind::Vaguer) {
            found += finding.kind == Kind::Found ? 1 : 0.5;
        }
        if (finding.kind == Kind::Missing) {
            lacking = lacking == nullptr ? &term : lacking;
            lacksDeciding |= term.quantity || term.key == "left" || term.key == "right" ||
                             term.key == "bilateral" || (term.isCode() && term.key.size() > 1);
        }
        if (finding.kind > worst.kind) {
            worst = std::move(finding);
        }
    }
};

Ruling byTerms(const Question& question, const Reading& reference, const Reading& answer) {
    const Finder finder(question, reference, answer);
    const std::vector<const Term*> needed = neededOf(question, reference);
    Tally tally;
    for (const Clause clause : reference.clauses()) {
        for (const Term& term : clause) {
            Finding finding = finder.find(term, clause);
            const bool mayContradict = finding.kind == Kind::Contradicted && !term.negated &&
                                       !term.meaning->poles.empty() && !answer.mentions(term);
            if (mayContradict || std::ranges::find(needed, &term) != needed.end()) {
                tally.add(term, std::move(finding));
            }
        }
    }
    const double credit = mostCredit * tally.found / static_cast<double>(needed.size());
    switch (tally.worst.kind) {
    case Kind::Found:
        return {1, "It has all of the reference."};
    case Kind::Contradicted:
        return {0, tally.worst.note};
    case Kind::Replaced:
        return {credit / 2, tally.worst.note};
    case Kind::Hedged:
        return {hedgeCredit, tally.worst.note};
    case Kind::Vaguer:
        return {credit, tally.worst.note};
    case Kind::Missing:
        break;
    }
    if (answer.declines && tally.found == 0) {
        return declined();
    }
    // NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): a missing term set it
    const std::string note = "It lacks \"" + tally.lacking->shown + "\".";
    // People pass "Roentgen" for "Wilhelm Roentgen", but a clinician does not pass "kidney" for
    // "horseshoe kidney".
    const bool clinical = question.clinical || reference.isClinical();
    if (!clinical && tally.found * 4 >= static_cast<double>(needed.size())) {
        return {credit, note, Open::Gist};
    }
    // Where the lexicon knows both words, it knows better than an NLI model that they differ.
    const bool otherWords = any_of(answer.terms, [&](const Term& term) {
        return (term.negated && term.isFinding() && tally.lacking->negated) ||
               (isFirm(term) && finder.isForeign(term) &&
                (!term.isKnown() || !tally.lacking->isKnown() ||
                 term.negated != tally.lacking->negated));
    });
    return {credit, note, otherWords && !tally.lacksDeciding ? Open::Wording : Open::Nothing,
            clinical};
}

/// The yes or no that a reference amounts to, if that is what it is.
std::optional<bool> polarityOf(const Question& question, const Reading& reference) {
    const auto firm = std::ranges::count_if(reference.terms, isFirm);
    const bool outright = reference.yes || reference.no;
    const bool zero = question.counts && firm == 1 && stanceOf(reference, question) == Stance::No;
    const bool restates =
        question.closed && question.options.empty() &&
        std::ranges::all_of(reference.terms, [&](const Term& term) {
            return term.optional || term.key == "abnormal" || question.reading.mentions(term);
        });
    if (firm == 0 ? outright || reference.terms.empty() || question.closed
                  : zero || restates || (outright && question.closed)) {
        const Stance stance = stanceOf(reference, question);
        if (stance == Stance::Yes || stance == Stance::No) {
            return stance == Stance::Yes;
        }
    }
    return {};
}

Ruling byStance(bool yes, const Question& question, const Reading& reference,
                const Reading& answer) {
    Stance stance = stanceOf(answer, question);
    // "None" to an open question is met by any answer that only denies.
    if (!question.closed && reference.stems != " no " && stance > Stance::Both && answer.denies &&
        std::ranges::all_of(answer.clauses(),
                            [](Clause clause) { return any_of(clause, &Term::negated); })) {
        stance = Stance::No;
    }
    switch (stance) {
    case Stance::Yes:
        return {yes ? 1.0 : 0.0, yes ? "Both say yes." : "It says yes; the reference says no."};
    case Stance::No:
        return {yes ? 0.0 : 1.0, yes ? "It says no; the reference says yes." : "Both say no."};
    case Stance::Both:
        return {hedgeCredit, "It says both yes and no."};
    case Stance::Unclear:
    case Stance::Silent:
        break;
    }
    if (answer.declines) {
        return declined();
    }
    const Open wanted = yes ? Open::Yes : Open::No;
    return {0, "It says neither yes nor no.",
            question.closed && stance == Stance::Unclear ? wanted : Open::Nothing};
}

} // namespace

Ruling rulingOf(const Question& question, const Reading& reference, const Reading& answer) {
    if (reference.stems == answer.stems && reference.stems != " ") {
        return {1, "The same words."};
    }
    if (const std::optional<bool> yes = polarityOf(question, reference)) {
        Ruling ruling = byStance(*yes, question, reference, answer);
        // "Yes, on the left" is still at odds with "Yes, on the right".
        const Finder finder(question, reference, answer);
        for (const Clause clause : reference.clauses()) {
            for (const Term& term : clause) {
                if (Finding finding = finder.find(term, clause);
                    finding.kind == Kind::Contradicted && *yes && !term.negated &&
                    !answer.mentions(term)) {
                    return {0, std::move(finding.note)};
                }
            }
        }
        return ruling;
    }
    if (!reference.terms.empty()) {
        return byTerms(question, reference, answer);
    }
    // It is all small words, as "The Who" and "not sure" are.
    if (reference.declines
            ? answer.declines
            : reference.stems != " " && answer.stems.find(reference.stems) != std::string::npos) {
        return {1, "It has all of the reference."};
    }
    return {0, "It lacks the reference.", answer.terms.empty() ? Open::Nothing : Open::Wording};
}

} // namespace cebag::labellers
