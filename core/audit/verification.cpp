#include "core/audit/verification.h"

#include "core/audit/conflicts.h"
#include "core/text/sentences.h"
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

/// An NLI model takes almost any two unrelated sentences for a contradiction, so it counts only
/// where both speak of the same. The clearer that is, the less the model has to say.
bool isContradiction(const Comparison& rules, const Entailment& odds, float similarity) {
    if (rules.conflicts.size() == 1) {
        return rules.overlap >= 0.99 || (rules.overlap >= 0.5 && odds.contradiction > likely);
    }
    return odds.contradiction > nearlySure &&
           (rules.overlap >= 0.7 || (rules.overlap >= 0.5 && similarity >= 0.7F));
}

} // namespace

Hearing::Hearing(const std::string& statement, const clinical::Reading& claim,
                 std::vector<Lead> leads)
    : statement_(&statement),
      claim_(&claim),
      leads_(std::move(leads)),
      english_(looksEnglish(statement)) {
    if (!leads_.empty()) {
        ground = leads_.front();
    }
}

bool Hearing::repeats(const Lead& lead) const {
    const auto plain = [](std::string_view text) {
        std::string words = caseFolded(text);
        std::erase_if(words, [](char byte) { return byte == ' ' || byte == '\n'; });
        for (const std::string_view stop : {".", "。", ";", "；"}) {
            words.resize(words.size() - (words.ends_with(stop) ? stop.size() : 0));
        }
        return words;
    };
    return plain(*statement_) == plain(lead.span().in(lead.exhibit->text));
}

std::vector<Hearing::Premise> Hearing::widerPremises() const {
    std::vector<Premise> premises;
    std::string together;
    for (std::size_t at = 0; at < leads_.size(); ++at) {
        const Exhibit& exhibit = *leads_[at].exhibit;
        const std::string wide = exhibit.premiseOf(exhibit.around(leads_[at].sentence));
        if (at == 0) {
            premises.push_back({at, wide});
        }
        // What is said of two subjects does not add up.
        if (exhibit.title == leads_.front().exhibit->title) {
            together +=
                (together.empty() ? "" : " ") + std::string(leads_[at].span().in(exhibit.text));
        }
    }
    constexpr std::size_t longest = 1000;
    if (together.size() <= longest) {
        premises.push_back({0, titled(leads_.front().exhibit->title, together)});
    }
    return premises;
}

void Hearing::want(Entailments& entailments) {
    premises_.clear();
    if (round_++ == 0) {
        if (!leads_.empty() && repeats(leads_.front())) {
            verdict = ClaimVerdict::Supported;
            entailment = 1;
            return;
        }
        for (std::size_t at = 0; at < leads_.size(); ++at) {
            premises_.push_back({at, leads_[at].premise()});
        }
    } else if (verdict == ClaimVerdict::NotFound && !leads_.empty() && english_) {
        premises_ = widerPremises();
    }
    for (const Premise& premise : english_ ? premises_ : std::span<Premise>()) {
        entailments.want({premise.text, *statement_});
    }
}

void Hearing::weigh(const Entailments& entailments) {
    // The most relevant sentence that decides anything decides.
    for (const Premise& premise : premises_) {
        weigh(premise, english_ ? entailments[{premise.text, *statement_}].value() : Entailment());
    }
}

void Hearing::weigh(const Premise& premise, const Entailment& odds) {
    const bool oneSentence = round_ == 1;
    entailment = std::max(entailment, odds.entailment);
    contradiction = std::max(contradiction, oneSentence ? odds.contradiction : 0);
    if (verdict != ClaimVerdict::NotFound) {
        return;
    }
    const Lead& lead = leads_[premise.lead];
    const clinical::Reading passage = clinical::readingOf(premise.text);
    const Comparison rules = compare(*claim_, passage);
    const bool entailed = english_ ? odds.entailment > likely
                                   : rules.overlap == 1 && claim_->denies == passage.denies;
    if (entailed && rules.allowsSupport() && (rules.overlap > 0 || lead.similarity > likely)) {
        verdict = ClaimVerdict::Supported;
    } else if (oneSentence && isContradiction(rules, odds, lead.similarity)) {
        verdict = ClaimVerdict::Contradicted;
        conflict = rules.conflicts.empty() ? Conflict::None : *rules.conflicts.begin();
    } else {
        return;
    }
    ground = lead;
}

} // namespace cebag::audit
