#include "core/spans/features.h"

#include "core/domain/batched.h"
#include "core/spans/context.h"
#include "core/text/sentences.h"
#include "core/text/unicode.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <numeric>

namespace cebag::spans {

namespace {

constexpr std::size_t headWords = 400;
constexpr std::size_t headCharacters = 2000;
constexpr std::size_t premiseWords = 70;
/// A longer context is cut down to the sentences that bear on the answer.
constexpr std::size_t wordsToRead = 1000;
constexpr int longestHypothesis = 600;

using Readings = Batched<Continuation, Surprises, &Services::read>;
using Column = std::vector<float>;

/// An answer, and what the helpers must be asked about it.
struct Answer {
    struct Sentence {
        std::size_t first = 0; ///< These two number words.
        std::size_t end = 0;
        std::optional<TextPair> pair; ///< None under three words.
        std::string premise;
    };

    std::string text;
    std::vector<TextSpan> words;
    std::vector<Sentence> sentences;
    std::vector<std::size_t> sentenceOf; ///< For each word.
    Continuation informed;
    Continuation alone;

    std::string_view word(std::size_t index) const { return words[index].in(text); }
};

Answer answerOf(const std::string& text, const Context& context, FeatureSet set) {
    Answer answer{text, wordSpansOf(text)};
    if (answer.words.empty() || characterCountOf(text) > longestAnswer) {
        throw Error(
            answer.words.empty()
                ? "The answer is empty."
                : std::format("The answer has {} characters, and the span detector takes {}.",
                              characterCountOf(text), longestAnswer),
            "Give a shorter text with some words in it.");
    }
    const bool published = set == FeatureSet::Published;
    for (const TextSpan& span : sentenceSpansOf(text, longestHypothesis)) {
        Answer::Sentence sentence{answer.sentenceOf.size()};
        sentence.end = static_cast<std::size_t>(
            std::ranges::lower_bound(answer.words, span.end, {}, &TextSpan::start) -
            answer.words.begin());
        if (sentence.end == sentence.first) {
            continue;
        }
        sentence.premise = published ? std::string(context.firstWords(headWords))
                                     : context.passageFor(stemsOf(span.in(text)), premiseWords);
        if (sentence.end - sentence.first >= 3) {
            sentence.pair = {sentence.premise, std::string(span.in(text)), true};
        }
        answer.sentenceOf.resize(sentence.end, answer.sentences.size());
        answer.sentences.push_back(std::move(sentence));
    }
    std::string read = context.text();
    if (published) {
        read.resize(byteOffsetOf(read, headCharacters));
    } else if (context.wordCount() > wordsToRead) {
        read = context.passageFor(stemsOf(text), wordsToRead);
    }
    // A tokenizer joins the space to the word after it.
    answer.informed = {"Context: " + read + "\n\nOutput:", ' ' + text};
    answer.alone = {"Output:", ' ' + text};
    return answer;
}

/// Features one by one, each for every word.
class Columns {
public:
    explicit Columns(const Answer& answer) : answer_(&answer) {}

    template <typename Feature>
    Column of(const Feature& feature) const {
        Column column(answer_->words.size());
        for (std::size_t word = 0; word < column.size(); ++word) {
            column[word] = static_cast<float>(feature(word));
        }
        return column;
    }

    template <typename Feature>
    Column add(const Feature& feature) {
        return columns_.emplace_back(of(feature));
    }

    Column addColumn(const Column& column) { return columns_.emplace_back(column); }

    /// Over the last `window` words, or as many as there are.
    Column addMean(const Column& column, std::size_t window) {
        return add([&](std::size_t word) {
            return meanOf(column, word + 1 - std::min(window, word + 1), word + 1);
        });
    }

    Column addDifference(const Column& column) {
        return add(
            [&](std::size_t word) { return word > 0 ? column[word] - column[word - 1] : 0; });
    }

    void addSentenceMean(const Column& column) {
        add([&](std::size_t word) {
            const Answer::Sentence& own = answer_->sentences[answer_->sentenceOf[word]];
            return meanOf(column, own.first, own.end);
        });
    }

    static double meanOf(const Column& column, std::size_t first, std::size_t end) {
        const auto part = std::span(column).subspan(first, end - first);
        return std::accumulate(part.begin(), part.end(), 0.0) / static_cast<double>(part.size());
    }

    Array finish() const {
        Array array{answer_->words.size(), columns_.size()};
        for (std::size_t word = 0; word < array.rows; ++word) {
            for (const Column& column : columns_) {
                array.numbers.push_back(column[word]);
            }
        }
        return array;
    }

private:
    const Answer* answer_;
    std::vector<Column> columns_;
};

double ratio(std::size_t part, std::size_t whole) {
    return static_cast<double>(part) / static_cast<double>(std::max<std::size_t>(whole, 1));
}

bool isNumber(std::string_view word) {
    std::string rest(word);
    for (const std::string_view sign : {"€", "£"}) {
        for (std::size_t at = 0; (at = rest.find(sign)) != std::string::npos;) {
            rest.erase(at, sign.size());
        }
    }
    return rest.find_first_not_of("0123456789,./%$") == std::string::npos;
}

/// Whether the so many words that end at each follow each other in the context too.
Column phrasesIn(const Context& context, const Answer& answer, const Columns& columns,
                 std::size_t length) {
    std::vector<std::string> plain;
    return columns.of([&](std::size_t word) {
        plain.push_back(normalised(answer.word(word)));
        return plain.size() >= length && context.hasPhrase(std::span(plain).last(length));
    });
}

void addWording(Columns& columns, const Answer& answer, const Context& context) {
    const std::size_t count = answer.words.size();
    const Column known = columns.addColumn(phrasesIn(context, answer, columns, 1));
    const Column number = columns.add([&](std::size_t i) { return isNumber(answer.word(i)); });
    const Column capital =
        columns.add([&](std::size_t i) { return startsWithCapital(answer.word(i)); });
    columns.add([&](std::size_t i) { return ratio(characterCountOf(answer.word(i)), 20); });
    columns.add([&](std::size_t i) { return ratio(i, count - 1); });
    const Column knownSoFar = columns.addMean(known, count);
    const Column novelSoFar = columns.add([&](std::size_t i) { return 1 - knownSoFar[i]; });
    const Column novel = columns.add([&](std::size_t i) { return 1 - known[i]; });
    const Column knownNumber = columns.add([&](std::size_t i) {
        const std::vector<std::string> numerals = numeralsOf(answer.word(i));
        return number[i] > 0 && !numerals.empty() && context.hasNumeral(numerals.front());
    });
    columns.add([&](std::size_t i) { return number[i] - knownNumber[i]; });
    columns.addColumn(phrasesIn(context, answer, columns, 2));
    columns.addColumn(phrasesIn(context, answer, columns, 3));
    columns.add([&](std::size_t i) {
        return capital[i] > 0 && characterCountOf(answer.word(i)) > 1 &&
               answer.sentences[answer.sentenceOf[i]].first != i;
    });
    std::size_t run = 0;
    columns.add([&](std::size_t i) {
        run = novel[i] > 0 ? run + 1 : 0;
        return std::min(ratio(run, 10), 1.0);
    });
    columns.add(
        [&](std::size_t i) { return ratio(answer.sentenceOf[i], answer.sentences.size() - 1); });
    for (const std::size_t window : {5, 10, 20}) {
        columns.addMean(novel, window);
    }
    columns.addDifference(columns.addDifference(novelSoFar));
}

/// For each word, of its sentence.
std::vector<Entailment> verdictsOn(const Answer& answer, const Entailments& entailments) {
    std::vector<Entailment> verdicts;
    for (const Answer::Sentence& sentence : answer.sentences) {
        verdicts.resize(sentence.end, sentence.pair ? entailments[*sentence.pair].value()
                                                    : Entailment{.neutral = 1});
    }
    return verdicts;
}

void addEntailment(Columns& columns, const std::vector<Entailment>& verdicts) {
    const Column against = columns.add([&](std::size_t i) { return verdicts[i].contradiction; });
    columns.add([&](std::size_t i) { return verdicts[i].entailment; });
    columns.add([&](std::size_t i) { return verdicts[i].neutral; });
    columns.addMean(against, verdicts.size());
    columns.addDifference(against);
    columns.add([&](std::size_t i) {
        return std::ranges::max(
            std::span(against).first(i + 1).last(std::min<std::size_t>(10, i + 1)));
    });
    columns.add([&](std::size_t i) { return 1 - verdicts[i].entailment; });
}

/// What a language model made of the tokens of each word.
struct Expectation {
    Column logp;
    Column entropy;
    Column rank;
    Column worstRank;
    Column worstLogp;
    Column firstLogp;
};

Expectation expectationOf(const Answer& answer, const Surprises& surprises) {
    Expectation found;
    for (const TextSpan& word : answer.words) {
        const TextSpan read = word.shifted(1);
        const auto first = std::ranges::upper_bound(
            surprises, read.start, {}, [](const Surprise& token) { return token.span.end; });
        const std::span own(first, std::find_if(first, surprises.end(), [&](const Surprise& token) {
                                return !token.span.overlaps(read);
                            }));
        const auto mean = [&](auto number) {
            float sum = 0;
            for (const Surprise& token : own) {
                sum += static_cast<float>(token.*number);
            }
            return sum / static_cast<float>(own.size());
        };
        found.logp.push_back(mean(&Surprise::logp));
        found.entropy.push_back(mean(&Surprise::entropy));
        found.rank.push_back(std::log1p(mean(&Surprise::rank)));
        found.worstRank.push_back(
            std::log1p(static_cast<float>(std::ranges::max(own, {}, &Surprise::rank).rank)));
        found.worstLogp.push_back(std::ranges::min(own, {}, &Surprise::logp).logp);
        found.firstLogp.push_back(own.front().logp);
    }
    return found;
}

void addExpectation(Columns& columns, const Expectation& informed) {
    for (const Column* column :
         {&informed.logp, &informed.entropy, &informed.rank, &informed.worstRank}) {
        columns.addColumn(*column);
    }
    // The paper flags the words that it could align with tokens. Here that is all of them.
    columns.add([](std::size_t) { return 1; });
    columns.addColumn(informed.logp);
}

void addStems(Columns& columns, const Answer& answer, const Context& context) {
    std::vector<Stems> stems;
    stems.reserve(answer.words.size());
    for (std::size_t word = 0; word < answer.words.size(); ++word) {
        stems.push_back(stemsOf(answer.word(word)));
    }
    std::vector<Stems> premises;
    premises.reserve(answer.sentences.size());
    for (const Answer::Sentence& sentence : answer.sentences) {
        premises.push_back(stemsOf(sentence.premise));
    }
    const auto addShare = [&](const auto& holds) {
        return columns.add([&](std::size_t i) {
            const auto count = std::ranges::count_if(
                stems[i], [&](const std::string& stem) { return holds(stem, i); });
            return ratio(static_cast<std::size_t>(count), stems[i].size());
        });
    };
    addShare([](const std::string&, std::size_t) { return true; });
    const Column unknown =
        addShare([&](const std::string& stem, std::size_t) { return !context.hasStem(stem); });
    columns.addSentenceMean(unknown);
    columns.add([mean = Columns::meanOf(unknown, 0, unknown.size())](std::size_t) { return mean; });
    columns.addSentenceMean(addShare([&](const std::string& stem, std::size_t word) {
        return !premises[answer.sentenceOf[word]].contains(stem);
    }));
    addShare([&](const std::string& stem, std::size_t) { return context.isDenied(stem); });
    columns.addSentenceMean(columns.add([&](std::size_t i) { return denies(answer.word(i)); }));
    columns.addSentenceMean(columns.addColumn(phrasesIn(context, answer, columns, 4)));
}

void addGain(Columns& columns, const Expectation& informed, const Expectation& alone) {
    columns.addColumn(alone.logp);
    columns.addColumn(informed.worstLogp);
    columns.addSentenceMean(informed.logp);
    columns.addSentenceMean(
        columns.add([&](std::size_t i) { return informed.logp[i] - alone.logp[i]; }));
    columns.add([&](std::size_t i) { return informed.firstLogp[i] - alone.firstLogp[i]; });
    columns.add([&](std::size_t i) { return informed.entropy[i] - alone.entropy[i]; });
}

void addShape(Columns& columns, const Answer& answer, const Context& context,
              const std::vector<Entailment>& verdicts) {
    // The probabilities are nearly always next to 0 or 1, and what lies between is in these.
    for (const auto kind : {&Entailment::contradiction, &Entailment::entailment}) {
        columns.add([&](std::size_t i) { return std::log(verdicts[i].*kind + 1e-5); });
    }
    const auto own = [&](std::size_t i) -> auto& { return answer.sentences[answer.sentenceOf[i]]; };
    columns.add([&](std::size_t i) { return ratio(i - own(i).first, own(i).end - own(i).first); });
    columns.add([&](std::size_t i) { return std::log(own(i).end - own(i).first); });
    columns.add([&](std::size_t) { return std::log(answer.words.size()); });
    columns.add([&](std::size_t) { return std::log(context.wordCount()); });
    columns.add(
        [&](std::size_t) { return std::log(ratio(context.wordCount(), context.sentenceCount())); });
}

} // namespace

std::vector<Result<Array>> featuresOf(const std::string& context,
                                      std::span<const std::string> answers, FeatureSet set,
                                      Services& services, const std::stop_token& stop) {
    if (trimmed(context).empty() || characterCountOf(context) > longestContext) {
        return {answers.size(),
                Error(trimmed(context).empty()
                          ? "The span detector holds an answer against a text, and there is none."
                          : std::format("The evidence has over {} characters.", longestContext),
                      "Give the report or the passage that the answer should rest on.")};
    }
    const Context searched(context);
    const bool extended = set == FeatureSet::Extended;
    std::vector<Result<Answer>> parsed;
    Entailments entailments;
    Readings readings;
    for (const std::string& text : answers) {
        if (parsed.emplace_back(attempt([&] { return answerOf(text, searched, set); })).ok()) {
            const Answer& answer = parsed.back().value();
            for (const Answer::Sentence& sentence : answer.sentences) {
                if (sentence.pair) {
                    entailments.want(*sentence.pair);
                }
            }
            readings.want(answer.informed);
            readings.want(extended ? answer.alone : answer.informed);
        }
    }
    entailments.fetch(services, stop);
    readings.fetch(services, stop);

    std::vector<Result<Array>> features;
    features.reserve(parsed.size());
    for (const Result<Answer>& each : parsed) {
        features.push_back(attempt([&] {
            const Answer& answer = each.value();
            const std::vector<Entailment> verdicts = verdictsOn(answer, entailments);
            const Expectation informed = expectationOf(answer, readings[answer.informed].value());
            Columns columns(answer);
            addWording(columns, answer, searched);
            addEntailment(columns, verdicts);
            addExpectation(columns, informed);
            if (extended) {
                addStems(columns, answer, searched);
                addGain(columns, informed, expectationOf(answer, readings[answer.alone].value()));
                addShape(columns, answer, searched, verdicts);
            }
            return columns.finish();
        }));
    }
    return features;
}

} // namespace cebag::spans
