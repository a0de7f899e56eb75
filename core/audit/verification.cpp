#include "core/audit/verification.h"

#include "core/audit/dosing.h"
#include "core/audit/markers.h"
#include "core/audit/pattern.h"
#include "core/text/unicode.h"

#include <algorithm>

namespace cebag::audit {

namespace {

constexpr float likely = 0.5F;
constexpr float nearlySure = 0.9F;

/// Mostly in ASCII. One with a "µg" in it is.
bool looksEnglish(std::string_view text) {
    const auto ascii = std::ranges::count_if(text, [](unsigned char byte) { return byte < 0x80; });
    return 3 * static_cast<std::size_t>(ascii) > 2 * characterCountOf(text);
}

bool isSameWording(std::string_view one, std::string_view other) {
    const auto plain = [](std::string_view text) {
        std::string words = caseFolded(text);
        std::erase_if(words, [](char byte) { return byte == ' ' || byte == '\n'; });
        for (const std::string_view stop : {".", "。", ";", "；"}) {
            words.resize(words.size() - (words.ends_with(stop) ? stop.size() : 0));
        }
        return words;
    };
    return plain(one) == plain(other);
}

/// An NLI model takes "1.2 cm" to contradict "12 mm", so it is given the passage's own form.
std::string inUnitsOf(const clinical::Reading& passage, const clinical::Reading& claim,
                      std::string statement) {
    for (const clinical::Term& said : claim.terms) {
        const auto own = std::ranges::find_if(passage.terms, [&](const clinical::Term& term) {
            return said.quantity && term.quantity && term.quantity->unit != said.quantity->unit &&
                   term.implies(said) && said.implies(term) && agrees(term, said);
        });
        if (const std::size_t at = statement.find(said.shown);
            own != passage.terms.end() && at != std::string::npos) {
            statement.replace(at, said.shown.size(), own->shown);
        }
    }
    return statement;
}

} // namespace

bool Hearing::Test::supports() const {
    return odds.entailment > nearlySure && rules.allowsSupport() &&
           (rules.overlap > 0 || lead.similarity > likely);
}

/// An NLI model takes almost any two unrelated sentences for a contradiction, so it counts only
/// where both speak of the same. The clearer that is, the less the model has to say.
bool Hearing::Test::contradicts() const {
    const bool plain = rules.overlap == 1 || rules.conflicts.contains(Conflict::Side) ||
                       rules.conflicts.contains(Conflict::Number);
    if (rules.elsewhere || (rules.inPart && rules.conflicts.empty()) ||
        (odds.entailment > likely && !plain)) {
        return false;
    }
    if (rules.conflicts.size() == 1) {
        return (rules.overlap == 1 && !rules.conflicts.contains(Conflict::Opposite) &&
                (odds.neutral < nearlySure || !rules.conflicts.contains(Conflict::Negation))) ||
               ((rules.overlap >= 0.5 || rules.within) && odds.contradiction > likely);
    }
    return odds.contradiction > nearlySure &&
           (rules.overlap >= 0.7 || (rules.overlap >= 0.5 && lead.similarity >= 0.7F));
}

Hearing::Hearing(const std::string& statement, std::vector<Lead> leads)
    : statement_(&statement), leads_(std::move(leads)), english_(looksEnglish(statement)) {
    if (!leads_.empty()) {
        ground = leads_.front();
    }
    if (ground && isSameWording(statement, ground->sentence().words)) {
        verdict = ClaimVerdict::Supported;
        entailment = 1;
        settled_ = true;
    }
}

void Hearing::add(const Lead& lead, std::string words) {
    std::string statement = *statement_;
    if (givesDose(words) || givesDose(statement)) {
        words = withIntervals(std::move(words));
        statement = withIntervals(std::move(statement));
    }
    const clinical::Reading claim = clinical::readingOf(statement);
    const clinical::Reading passage = clinical::readingOf(words);
    Test& test = tests_.emplace_back(
        lead, TextPair{titled(lead.exhibit->title, words), inUnitsOf(passage, claim, statement)},
        compare(claim, passage, lead.exhibit->subject));
    compareDoses(test.rules, statement, words);
    static const Pattern relative(
        R"(\b(?:family|(?:grand)?(?:mother|father)|sister|brother|aunt|uncle)\b)");
    test.rules.elsewhere |=
        !lead.exhibit->inLibrary && relative.occursIn(words) && !relative.occursIn(statement);
    if (!english_) {
        test.rules.elsewhere |= stanceIn(words) != stanceIn(statement);
        test.odds.entailment =
            test.rules.overlap == 1 && claim.denies == passage.denies && test.rules.allowsSupport()
                ? 1
                : 0;
    }
}

void Hearing::addWider(const Lead& lead) {
    add(lead, lead.exhibit->around(lead.number));
    if (verdict == ClaimVerdict::Supported) {
        return;
    }
    std::string together;
    for (const Lead& other : leads_) {
        // What is said of two subjects does not add up.
        if (other.exhibit->title == lead.exhibit->title) {
            together += (together.empty() ? "" : " ") + other.sentence().words;
        }
    }
    constexpr std::size_t longest = 1000;
    if (together.size() <= longest) {
        add(lead, together);
    }
    // These long premises are most of the cost, and can only bring support.
    if (std::ranges::none_of(tests_, [](const Test& test) {
            return test.rules.allowsSupport() && test.rules.overlap >= 0.4;
        })) {
        tests_.clear();
    }
}

void Hearing::want(Entailments& entailments) {
    tests_.clear();
    if (settled_ || !ground) {
        return;
    }
    if (round_++ == 0) {
        for (const Lead& lead : leads_) {
            add(lead, lead.sentence().words);
        }
    } else if (english_) {
        addWider(*ground);
    }
    for (const Test& test : english_ ? tests_ : std::span<Test>()) {
        entailments.want(test.pair);
    }
}

void Hearing::weigh(const Entailments& entailments) {
    for (Test& test : english_ ? tests_ : std::span<Test>()) {
        test.odds = entailments[test.pair].value();
    }
    if (!tests_.empty()) {
        round_ == 1 ? weighSentences() : weighWider();
    }
}

void Hearing::weighSentences() {
    for (const Test& test : tests_) {
        entailment = std::max(entailment, test.odds.entailment);
        contradiction = std::max(contradiction, test.odds.contradiction);
    }
    // Of those that decide anything, the one that has most of the claim's terms.
    const auto weightOf = [](const Test& test) {
        return test.supports() || test.contradicts() ? test.rules.overlap : -1;
    };
    const auto deciding = std::ranges::max_element(tests_, {}, weightOf);
    if (weightOf(*deciding) < 0) {
        return;
    }
    ground = deciding->lead;
    if (!deciding->supports()) {
        verdict = ClaimVerdict::Contradicted;
        conflict =
            deciding->rules.conflicts.empty() ? Conflict::None : *deciding->rules.conflicts.begin();
        settled_ = true;
        return;
    }
    // Where the same text says otherwise, and as much to the point, neither is trusted. A sentence
    // that has every term of the claim needs no context, and only the rules can speak against it.
    const bool whole = deciding->rules.overlap == 1;
    const bool disputed = std::ranges::any_of(tests_, [&](const Test& other) {
        return other.odds.contradiction > nearlySure &&
               other.rules.overlap >= deciding->rules.overlap &&
               other.lead.exhibit->title == deciding->lead.exhibit->title &&
               (!whole || !other.rules.conflicts.empty());
    });
    verdict = disputed ? ClaimVerdict::NotFound : ClaimVerdict::Supported;
    settled_ = disputed || whole;
}

void Hearing::weighWider() {
    // Out of its context, a sentence may seem to say what it does not.
    if (tests_.front().odds.contradiction > likely) {
        verdict = ClaimVerdict::NotFound;
    } else if (const auto found = std::ranges::find_if(tests_, &Test::supports);
               found != tests_.end()) {
        verdict = ClaimVerdict::Supported;
        entailment = std::max(entailment, found->odds.entailment);
    }
}

} // namespace cebag::audit
