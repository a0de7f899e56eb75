#include "plugins/labellers/common.h"
#include "plugins/labellers/labellers.h"
#include "plugins/labellers/rules.h"

#include <algorithm>
#include <set>

namespace cebag::labellers {

namespace {

using Open = Ruling::Open;

/// An answer states its point early, and NLI models learnt on single sentences.
constexpr int premiseWords = 60;
/// General NLI models take one rare word for another, as "triceps" for "biceps", though seldom
/// this surely.
constexpr float clinicalCertainty = 0.95F;

std::vector<Ruling> rulingsOf(std::span<const Answered> pairs, const std::stop_token& stop) {
    std::vector<Ruling> rulings;
    rulings.reserve(pairs.size());
    for (std::size_t i = 0; i < pairs.size();) {
        throwIfStopped(stop);
        const int number = pairs[i].number;
        const Question question(pairs[i].question);
        const Reading answer = readingOf(pairs[i].answer, question.numbered);
        for (; i < pairs.size() && pairs[i].number == number; ++i) {
            const Reading reference = readingOf(pairs[i].references[0], question.numbered);
            rulings.push_back(rulingOf(question, reference, answer));
        }
    }
    return rulings;
}

/// The question goes before both, since "left" alone states nothing.
TextPair wordingPair(const Answered& pair) {
    std::string question = pair.question;
    if (!question.empty()) {
        question += question.ends_with('?') ? " " : "? ";
    }
    return {question + firstWords(pair.answer, premiseWords), question + pair.references[0]};
}

Label unlabelled(const Error& error) {
    return Label::none("The NLI model failed. " + error.cause());
}

Label weighed(const Ruling& ruling, const Entailment& nli) {
    if (ruling.open == Open::Yes || ruling.open == Open::No) {
        if (!nli.entails() && !nli.contradicts()) {
            return Label::scored(ruling.score, ruling.note);
        }
        return Label::scored(nli.entails() == (ruling.open == Open::Yes) ? 1 : 0,
                             nli.entails() ? "NLI: it means yes." : "NLI: it means no.");
    }
    if (nli.entails() && (!ruling.clinical || nli.entailment >= clinicalCertainty)) {
        return Label::scored(1, "NLI: it entails the reference.");
    }
    if (nli.contradicts()) {
        return Label::scored(0, "NLI: it contradicts the reference.");
    }
    if (ruling.open == Open::Gist) {
        return Label::scored(1,
                             "It has the gist of the reference, and NLI finds no contradiction.");
    }
    return Label::scored(std::max(ruling.score, nli.entailment / 2.0), ruling.note);
}

/// Asks the NLI model about the open rulings of the answers that no reference has made right.
std::vector<Label> settled(std::span<const Answered> pairs, const std::vector<Ruling>& rulings,
                           Services* services, const std::stop_token& stop) {
    std::vector<Label> labels;
    labels.reserve(pairs.size());
    std::set<int> right;
    for (std::size_t i = 0; i < pairs.size(); ++i) {
        labels.push_back(Label::scored(rulings[i].score, rulings[i].note));
        if (rulings[i].score == 1) {
            right.insert(pairs[i].number);
        }
    }
    if (services == nullptr) {
        return labels;
    }
    std::vector<std::size_t> asked;
    std::vector<TextPair> texts;
    for (std::size_t i = 0; i < pairs.size(); ++i) {
        if (rulings[i].open != Open::Nothing && !right.contains(pairs[i].number)) {
            asked.push_back(i);
            texts.push_back(rulings[i].open == Open::Wording || rulings[i].open == Open::Gist
                                ? wordingPair(pairs[i])
                                : TextPair{firstWords(pairs[i].answer, premiseWords),
                                           statementOf(pairs[i].question)});
        }
    }
    if (!texts.empty()) {
        const std::vector<Result<Entailment>> results = services->entail(texts, stop);
        for (std::size_t k = 0; k < asked.size(); ++k) {
            const Result<Entailment>& result = results.at(k);
            labels[asked[k]] = result.ok() ? weighed(rulings[asked[k]], result.value())
                                           : unlabelled(result.error());
        }
    }
    return labels;
}

std::shared_ptr<const Labeller> withoutFile(LabellerInfo info, const PairGrader& grade) {
    return labellerOf(std::move(info), [grade](const std::filesystem::path&) {
        return againstEachReference(grade);
    });
}

} // namespace

std::shared_ptr<const Labeller> match() {
    return withoutFile(
        {"match", "Compares whole words, with negation, side, numbers and units deciding."},
        [](std::span<const Answered> pairs, Services&, const std::stop_token& stop) {
            return settled(pairs, rulingsOf(pairs, stop), nullptr, stop);
        });
}

std::shared_ptr<const Labeller> nli() {
    return withoutFile(
        {"nli", "Asks an NLI model whether the answer entails the reference.",
         LabellerInfo::Helper::Nli},
        [](std::span<const Answered> pairs, Services& services, const std::stop_token& stop) {
            const Ruling open{0, "NLI: it does not entail the reference.", Open::Wording};
            return settled(pairs, std::vector(pairs.size(), open), &services, stop);
        });
}

std::shared_ptr<const Labeller> automatic() {
    return withoutFile(
        {"auto", "Compares words by rule, and asks an NLI model where the rules cannot tell.",
         LabellerInfo::Helper::Nli},
        [](std::span<const Answered> pairs, Services& services, const std::stop_token& stop) {
            return settled(pairs, rulingsOf(pairs, stop), &services, stop);
        });
}

} // namespace cebag::labellers
