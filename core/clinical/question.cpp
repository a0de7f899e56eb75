#include "core/clinical/question.h"

#include <QRegularExpression>

#include <algorithm>
#include <array>

namespace cebag::clinical {

namespace {

using namespace Qt::StringLiterals;
using std::ranges::any_of;

const QRegularExpression& opening() {
    static const QRegularExpression pattern(
        uR"(^\s*(is|are|was|were|do|does|did|has|have|can|could|will|would|should)\s+(there\b|this\b|it\b)?)"_s,
        QRegularExpression::CaseInsensitiveOption);
    return pattern;
}

/// The last term before each "or" and the first after it, and likewise for the commas of its list.
std::vector<Term> optionsOf(const Reading& question) {
    std::vector<Term> firm;
    Link link = Link::None;
    for (const Term& term : question.terms) {
        link = std::max(link, term.link);
        if (!term.optional) {
            firm.push_back(term);
            firm.back().link = std::exchange(link, Link::None);
        }
    }
    std::vector<Term> options;
    bool listing = false;
    for (std::size_t i = firm.size(); i-- > 1;) {
        if (firm[i].link == Link::Or) {
            listing = true;
            options.push_back(firm[i - 1]);
        }
        if (listing && (firm[i].link == Link::Or || firm[i].link == Link::Comma)) {
            options.push_back(firm[i]);
            if (firm[i].rivals(firm[i - 1])) {
                options.push_back(firm[i - 1]);
            }
        }
    }
    return options;
}

/// What a clause says of one term of the question.
enum class Echo { Agrees, Differs, Absent };

Echo echoOf(const Term& asked, Clause clause, const Question& question) {
    Echo echo = Echo::Absent;
    for (const Term& term : clause) {
        // "No lesion" denies a cyst, and "a cyst" affirms a lesion, but not the other way round.
        if (term.negated ? asked.implies(term) : term.implies(asked)) {
            return term.negated == asked.negated ? Echo::Agrees : Echo::Differs;
        }
        if (!term.negated && !asked.negated && term.opposes(asked) &&
            !question.reading.mentions(term)) {
            echo = Echo::Differs;
        }
    }
    return echo;
}

/// What one clause says, if it takes up the whole question, or its point and nothing else.
Stance restated(Clause clause, const Question& question) {
    std::array<std::vector<const Term*>, 3> byEcho;
    const std::vector<const Term*>& agreeing = byEcho[static_cast<std::size_t>(Echo::Agrees)];
    const std::vector<const Term*>& differing = byEcho[static_cast<std::size_t>(Echo::Differs)];
    const std::vector<const Term*>& absent = byEcho[static_cast<std::size_t>(Echo::Absent)];
    const Term* last = nullptr;
    for (const Term& asked : question.reading.terms) {
        if (!asked.optional) {
            byEcho.at(static_cast<std::size_t>(echoOf(asked, clause, question))).push_back(&asked);
            last = &asked;
        }
    }
    if (agreeing.empty() && differing.empty()) {
        return Stance::Silent;
    }
    const auto isNew = [&](const Term& term) {
        return !term.optional && !any_of(question.reading.terms, [&](const Term& asked) {
            return term.implies(asked) || asked.implies(term) || term.opposes(asked);
        });
    };
    // What it leaves out is understood, unless that is the point or something stands in its place.
    const auto finding = [](const Term* term) { return term->isFinding(); };
    const bool onPoint = any_of(agreeing, finding) || any_of(differing, finding);
    const bool understood = std::ranges::all_of(absent, [&](const Term* term) {
        return (onPoint ? term->isAnatomy() || !any_of(clause, isNew)
                        : !any_of(clause, isNew) && (term != last || agreeing.empty())) &&
               !(term->isFinding() && differing.empty()) &&
               !any_of(clause, [&](const Term& said) { return isNew(said) && said.rivals(*term); });
    });
    if (!understood) {
        return Stance::Unclear;
    }
    // "No abnormality in the lungs" to "Are the lungs normal?" denies the lungs only in passing.
    if (any_of(agreeing, &Term::negated)) {
        return Stance::Yes;
    }
    if (!differing.empty()) {
        return Stance::No;
    }
    const bool deniesMore =
        any_of(clause, [&](const Term& term) { return term.negated && isNew(term); });
    return deniesMore ? Stance::Unclear : Stance::Yes;
}

/// A clause that affirms the matter outweighs those that deny it, which may speak of other places.
Stance restated(const Reading& text, const Question& question) {
    Stance stance = Stance::Silent;
    for (const Clause clause : text.clauses()) {
        stance = std::min(stance, restated(clause, question));
    }
    return stance;
}

/// Whether it is the question again, no more and no less.
bool onlyRestates(const Reading& text, const Reading& question) {
    const auto within = [](const Reading& part, const Reading& whole) {
        return std::ranges::all_of(
            part.terms, [&](const Term& term) { return term.optional || whole.mentions(term); });
    };
    return !question.denies && within(text, question) && within(question, text);
}

} // namespace

Question::Question(std::string_view text) : reading(readingOf(text)), options(optionsOf(reading)) {
    const auto hasAny = [&](std::initializer_list<std::string_view> phrases) {
        return any_of(phrases, [&](std::string_view stems) { return reading.has(stems); });
    };
    closed = opening().match(QString::fromUtf8(text)).hasMatch() ||
             reading.stems.starts_with(" any ") || hasAny({"吗", "是 否"});
    counts = hasAny({"how many", "number of", "几", "多 少"});
    dates = hasAny({"when", "year", "date"});
    const std::vector<Word> words = wordsOf(text);
    const auto isClinical = [](const Word& word) { return conceptOf(word.stem).clinical; };
    clinical = !reading.stems.starts_with(" who ") &&
               (reading.terms.empty() || reading.isClinical() || any_of(words, isClinical));
    imaging = hasAny({"modality", "type of imag", "kind of imag", "type of scan", "kind of scan"});
    numbered = any_of(words, takesNumeral);
}

bool Question::offers(const Term& term) const {
    return any_of(options, [&](const Term& option) { return term.implies(option); });
}

bool Question::supplies(const Term& term) const {
    if (imaging && term.isAnatomy()) {
        return true;
    }
    return !offers(term) && !term.negated && any_of(reading.terms, [&](const Term& own) {
        return !own.negated && own.implies(term);
    }) && (term.quantity || !any_of(reading.terms, [&](const Term& own) {
               return own.opposes(term);
           }));
}

Stance stanceOf(const Reading& text, const Question& question) {
    const Stance said = restated(text, question);
    if (text.yes || text.no) {
        const Stance opposite = text.yes ? Stance::No : Stance::Yes;
        if ((text.yes && text.no) || (said == opposite && onlyRestates(text, question.reading))) {
            return Stance::Both;
        }
        return text.yes ? Stance::Yes : Stance::No;
    }
    const auto firm = std::ranges::find(text.terms, false, &Term::optional);
    if (firm == text.terms.end() && (text.denies || text.affirms)) {
        return text.denies ? Stance::No : Stance::Yes;
    }
    const std::optional<Quantity> count = firm == text.terms.end() ? std::nullopt : firm->quantity;
    if (count && question.counts) {
        return count->high == 0 || firm->negated ? Stance::No : Stance::Yes;
    }
    return said;
}

std::string statementOf(std::string_view question) {
    QString text = QString::fromUtf8(question).trimmed().remove(u'?');
    const QRegularExpressionMatch match = opening().match(text);
    text = text.mid(std::max<qsizetype>(match.capturedEnd(), 0)).trimmed();
    if (match.hasCaptured(2)) {
        const bool helps = match.captured(1).startsWith(u'd', Qt::CaseInsensitive);
        text.prepend(match.captured(2) + u' ' +
                     (helps ? QString() : match.captured(1).toLower() + u' '));
    }
    return (text.left(1).toUpper() + text.mid(1) + u'.').toStdString();
}

} // namespace cebag::clinical
