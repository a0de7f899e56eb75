#include "core/clinical/reading.h"

#include <algorithm>
#include <array>
#include <utility>

namespace cebag::clinical {

namespace {

constexpr int longestReach = 6;

bool isRole(const Term& term) {
    return term.key.starts_with('@');
}

bool isMark(const Term& term) {
    return term.key == "@comma" || term.key == "@break" || term.key == "@stop";
}

std::string shownOf(std::span<const Word> words) {
    std::string shown;
    for (const Word& word : words) {
        shown += (shown.empty() || word.glued ? "" : " ") + word.text;
    }
    return shown;
}

/// Spells out what is short for something else: "L4-5", "1951-52", "2020-03-05", a lone "US".
void expand(std::vector<Word>& words) {
    static constexpr auto months =
        std::to_array<const char*>({"january", "february", "march", "april", "may", "june", "july",
                                    "august", "september", "october", "november", "december"});
    if (!words.empty() && words[0].text == "us" && (words.size() == 1 || words[1].text == ".")) {
        words[0].stem = "ultrasound";
    }
    for (std::size_t i = 2; i < words.size(); ++i) {
        const std::string& first = words[i - 2].text;
        const std::string& mark = words[i - 1].text;
        Word& word = words[i];
        if (!word.isNumeral() || word.text.size() > 2 || (mark != "-" && mark != "/")) {
            continue;
        }
        const bool year = first.size() == 4 && words[i - 2].isNumeral() && word.text.size() == 2;
        const auto month = static_cast<std::size_t>(std::stoi(word.text));
        if (year && i + 1 < words.size() && words[i + 1].text == mark && month >= 1 &&
            month <= 12) {
            word.text = months.at(month - 1);
            word.stem = wordsOf(word.text).front().stem;
            words[i + 1].glued = true;
        } else if (year) {
            word.stem = word.text = first.substr(0, 2) + word.text;
        } else if (first.size() > 1 && first.size() < 4 && !words[i - 2].isNumeral() &&
                   first[1] >= '0' && first[1] <= '9') {
            word.stem = word.text = first[0] + word.text;
        }
    }
}

/// The "A" of "hepatitis A" is no article, and the "May" of "5 May" no verb.
bool isName(std::span<const Word> words, std::size_t at) {
    if (words[at].text == "may") {
        return (at > 0 && (words[at].capital || words[at - 1].isNumeral())) ||
               (at + 1 < words.size() ? words[at + 1].isNumeral() : at == 0);
    }
    const bool last = at + 1 == words.size() || words[at + 1].text == ".";
    return words[at].text == "a" &&
           (last || (at > 0 && (takesNumeral(words[at - 1]) ||
                                (words[at].capital && words[at - 1].text.size() > 3))));
}

/// Terms and roles, in the order of the text.
std::vector<Term> itemsOf(std::span<const Word> words, bool numbered) {
    std::vector<Term> items;
    for (std::size_t at = 0; at < words.size();) {
        Phrase phrase = isName(words, at) ? Phrase() : phraseAt(words.subspan(at));
        const std::optional<QuantityRead> number = quantityAt(words, at, numbered);
        const bool counts = number && number->length >= phrase.length;
        const Sense itself{counts ? "" : words[at].stem};
        if (counts || phrase.length == 0) {
            phrase = {counts ? number->length : 1, {&itself, 1}};
        }
        for (const Sense& sense : phrase.senses) {
            items.push_back({.key = words[at].text == "\n" ? "@stop" : sense.key,
                             .shown = shownOf(words.subspan(at, phrase.length)),
                             .quantity = counts ? std::optional(number->quantity) : std::nullopt,
                             .meaning = &conceptOf(sense.key),
                             .optional = sense.optional,
                             .capital = words[at].capital});
        }
        at += phrase.length;
    }
    return items;
}

/// In "3 x 2 cm" and "3 or 4 mm" the unit belongs to both.
void shareUnits(std::vector<Term>& items) {
    for (std::size_t i = items.size(); i-- > 2;) {
        const std::optional<Quantity>& last = items[i].quantity;
        std::optional<Quantity>& first = items[i - 2].quantity;
        Term& between = items[i - 1];
        const bool times = between.shown == "x" || between.shown == "×" || between.shown == "by";
        if (last && first && (times || between.key == "@or" || between.key == "@and")) {
            between.key = times ? "@filler" : between.key;
            if (first->dimension.empty() && !first->isYear()) {
                first->dimension = last->dimension;
                first->unit = last->unit;
            }
        }
    }
}

/// Gives each term its clause and its negation.
class Scopes {
public:
    Scopes(std::vector<Term> items, Reading& reading) : items_(std::move(items)), out_(reading) {}

    void read() {
        for (at_ = 0; at_ < items_.size(); ++at_) {
            if (isRole(items_[at_])) {
                act(items_[at_].key);
            } else if (!doubting_) {
                add(items_[at_]);
            }
        }
        endNegation();
    }

private:
    void act(const std::string& role) {
        if (role == "@stop" || role == "@but") {
            doubting_ = false;
            part(role == "@stop" ? Link::Sentence : Link::Break);
        } else if (role == "@unsure") {
            out_.declines = doubting_ = true;
        } else if (role == "@comma") {
            doubting_ = false;
            part(Link::Comma, negating_ && listGoesOn());
        } else if (role == "@or") {
            part(Link::Or, true);
        } else if (role == "@and") {
            part(Link::And);
        } else if (role == "@break" || (role == "@with" && negating_ && !awaiting_)) {
            part(Link::Break);
        } else if (!doubting_) {
            actOnPolarity(role);
        }
    }

    void actOnPolarity(const std::string& role) {
        const bool alone = at_ + 1 == items_.size() || isMark(items_[at_ + 1]) ||
                           items_[at_ + 1].shown == "or" || items_[at_ + 1].key == "@no" ||
                           (at_ == 0 && items_[1].key == "@subject");
        if (role == "@yes") {
            out_.yes = true;
        } else if (role == "@no" && alone && at_ > 0 && items_[at_ - 1].shown == ":") {
            // As in "Fracture: none".
            clause_ = previousClause_;
            negateClause();
            out_.no = true;
        } else if (role == "@no" && alone) {
            out_.no = true;
        } else if (role == "@no" || role == "@without" || role == "@not") {
            // "Not" negates the predicate of its own clause; the others start a new one.
            pendingLink_ = role == "@not" ? Link::None : Link::Break;
            negating_ = awaiting_ = out_.denies = true;
            reach_ = 0;
        } else if (role == "@non") {
            prefixed_ = true;
        } else if (role == "@absent") {
            negateClause();
        } else if (role == "@present") {
            out_.affirms = true;
        }
    }

    /// Whether a comma is one of those in "no effusion, mass or nodule".
    bool listGoesOn() const {
        const std::size_t end = std::min(items_.size(), at_ + 16);
        for (std::size_t i = at_ + 1; i < end && !awaiting_; ++i) {
            const std::string& key = items_[i].key;
            if (isRole(items_[i]) && key != "@comma" && key != "@filler") {
                return key == "@or";
            }
        }
        return false;
    }

    void part(Link link, bool keepNegating = false) {
        if (!keepNegating) {
            endNegation();
        }
        link_ = std::max(link_, link);
        previousClause_ = std::exchange(clause_, out_.terms.size());
        reach_ = 0;
    }

    /// A negation that found nothing after it, as in "is not seen", is about what came before.
    void endNegation() {
        if (awaiting_) {
            negateClause();
        }
        negating_ = awaiting_ = prefixed_ = false;
        pendingLink_ = Link::None;
    }

    void negateClause() {
        const bool nothingYet = clause_ == out_.terms.size();
        for (; clause_ < out_.terms.size(); ++clause_) {
            out_.terms[clause_].negated = !out_.terms[clause_].negated;
        }
        out_.denies = true;
        negating_ = nothingYet; // As in "absent bowel gas".
    }

    void add(Term term) {
        term.negated = negating_ != std::exchange(prefixed_, false);
        out_.denies = out_.denies || term.negated;
        if (!term.optional) {
            awaiting_ = false;
            negating_ = negating_ && ++reach_ < longestReach;
            link_ = std::max(link_, std::exchange(pendingLink_, Link::None));
        }
        term.link = std::exchange(link_, Link::None);
        if (term.link != Link::None) {
            clause_ = out_.terms.size();
        }
        out_.terms.push_back(std::move(term));
    }

    std::vector<Term> items_;
    Reading& out_;
    std::size_t at_ = 0;
    std::size_t clause_ = 0; ///< Where the terms that a late negation would reach start.
    std::size_t previousClause_ = 0;
    int reach_ = 0; ///< How many terms of this clause the negation has taken.
    Link link_ = Link::None;
    Link pendingLink_ = Link::None;
    bool negating_ = false;
    bool awaiting_ = false; ///< The negation has not met a term yet.
    bool prefixed_ = false;
    bool doubting_ = false;
};

} // namespace

bool isNormal(Clause clause) {
    return std::ranges::any_of(
        clause, [](const Term& term) { return term.key == "abnormal" && term.negated; });
}

std::vector<Clause> Reading::clauses() const {
    std::vector<Clause> found;
    for (auto start = terms.begin(); start != terms.end();) {
        const auto end = std::find_if(start + 1, terms.end(),
                                      [](const Term& term) { return term.link != Link::None; });
        found.emplace_back(start, end);
        start = end;
    }
    return found;
}

bool Reading::has(std::string_view stemsInOrder) const {
    return stems.find(" " + std::string(stemsInOrder) + " ") != std::string::npos;
}

bool Reading::isClinical() const {
    return std::ranges::any_of(terms, [](const Term& term) {
        return term.quantity ? !term.quantity->dimension.empty() : term.meaning->clinical;
    });
}

bool Reading::mentions(const Term& term) const {
    return std::ranges::any_of(
        terms, [&](const Term& own) { return own.implies(term) && term.implies(own); });
}

Reading readingOf(std::string_view text, bool numbered) {
    std::vector<Word> words = wordsOf(text);
    expand(words);
    Reading reading{.stems = " "};
    for (const Word& word : words) {
        if (word.text != "." && word.text != "\n" && word.text != "。") {
            reading.stems += word.stem + " ";
        }
    }
    std::vector<Term> items = itemsOf(words, numbered);
    shareUnits(items);
    Scopes(std::move(items), reading).read();
    return reading;
}

} // namespace cebag::clinical
