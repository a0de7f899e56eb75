#include "core/spans/context.h"

#include "core/text/sentences.h"
#include "core/text/unicode.h"

#include <algorithm>
#include <cmath>

namespace cebag::spans {

namespace {

constexpr std::size_t longestPhrase = 4;
constexpr std::size_t stemLength = 5;
constexpr int longestPremiseSentence = 300;
constexpr std::string_view digits = "0123456789";

bool isGrammar(const std::string& word) {
    static const std::set<std::string> grammar{
        "a",     "about", "also", "an",    "and",   "are",   "as",    "at",   "be",   "been",
        "being", "but",   "by",   "can",   "could", "did",   "do",    "does", "for",  "from",
        "had",   "has",   "have", "he",    "her",   "his",   "i",     "if",   "in",   "into",
        "is",    "it",    "it's", "its",   "may",   "of",    "on",    "or",   "our",  "she",
        "so",    "some",  "such", "than",  "that",  "the",   "their", "them", "then", "there",
        "these", "they",  "this", "those", "to",    "was",   "we",    "were", "what", "when",
        "which", "while", "who",  "will",  "with",  "would", "you",   "your"};
    return grammar.contains(word);
}

std::string phraseOf(std::span<const std::string> words) {
    std::string phrase;
    for (const std::string& word : words) {
        phrase += word + ' ';
    }
    return phrase;
}

} // namespace

std::string normalised(std::string_view word) {
    constexpr std::string_view marks = ".,!?;:'\"()";
    word.remove_prefix(std::min(word.find_first_not_of(marks), word.size()));
    return caseFolded(word.substr(0, word.find_last_not_of(marks) + 1));
}

Stems stemsOf(std::string_view text) {
    std::string parted;
    for (char before = ' '; const char next : text) {
        if (before >= 'a' && before <= 'z' && next >= 'A' && next <= 'Z') {
            parted += ' ';
        }
        parted += next == '_' ? ' ' : next;
        before = next;
    }
    Stems stems;
    for (std::string& word : foldedWordsOf(parted)) {
        if (isGrammar(word)) {
            continue;
        }
        if (word.find_first_of(digits) == std::string::npos) {
            if (word.size() > 3 && word.ends_with('s')) {
                word.pop_back();
            }
            word.resize(byteOffsetOf(word, stemLength));
        }
        stems.insert(std::move(word));
    }
    return stems;
}

bool denies(std::string_view text) {
    static const std::set<std::string> denials{"no",      "not",    "none",   "never", "nor",
                                               "without", "cannot", "absent", "false", "null"};
    return std::ranges::any_of(foldedWordsOf(text), [](const std::string& word) {
        return denials.contains(word) || word.ends_with("n't");
    });
}

std::vector<std::string> numeralsOf(std::string_view text) {
    std::vector<std::string> numerals;
    for (std::size_t at = 0; (at = text.find_first_of(digits, at)) != std::string_view::npos;) {
        const std::string_view run =
            text.substr(at, text.find_first_not_of("0123456789,.", at) - at);
        numerals.emplace_back(run.substr(0, run.find_last_of(digits) + 1));
        at += run.size();
    }
    return numerals;
}

Context::Context(std::string text) : text_(std::move(text)), words_(wordSpansOf(text_)) {
    std::vector<std::string> plain;
    for (const TextSpan& word : words_) {
        plain.push_back(normalised(word.in(text_)));
        for (std::size_t length = 1; length <= std::min(longestPhrase, plain.size()); ++length) {
            phrases_.insert(phraseOf(std::span(plain).last(length)));
        }
    }
    std::ranges::move(numeralsOf(text_), std::inserter(numerals_, numerals_.end()));
    for (const TextSpan& span : sentenceSpansOf(text_, longestPremiseSentence)) {
        const std::string_view words = span.in(text_);
        sentences_.push_back({span, wordSpansOf(words).size(), stemsOf(words)});
        for (const std::string& stem : sentences_.back().stems) {
            holders_[stem].push_back(sentences_.size() - 1);
        }
    }
}

bool Context::hasPhrase(std::span<const std::string> words) const {
    return phrases_.contains(phraseOf(words));
}

bool Context::isDenied(const std::string& stem) const {
    const auto found = holders_.find(stem);
    const auto length = [this](std::size_t sentence) { return sentences_[sentence].words; };
    return found != holders_.end() &&
           denies(sentences_[std::ranges::min(found->second, {}, length)].span.in(text_));
}

std::string_view Context::firstWords(std::size_t count) const {
    return std::string_view(text_).substr(0, count < words_.size() ? words_[count - 1].end
                                                                   : text_.size());
}

std::string Context::passageFor(Stems wanted, std::size_t words) const {
    std::erase_if(wanted, [this](const std::string& stem) { return !hasStem(stem); });
    std::set<std::size_t> chosen;
    for (std::size_t used = 0;;) {
        std::map<std::size_t, double> gains;
        for (const std::string& stem : wanted) {
            const std::vector<std::size_t>& holders = holders_.at(stem);
            const double rarity = std::log1p(static_cast<double>(sentences_.size()) /
                                             static_cast<double>(holders.size()));
            for (const std::size_t sentence : holders) {
                if (chosen.empty() || used + sentences_[sentence].words <= words) {
                    gains[sentence] += rarity;
                }
            }
        }
        if (gains.empty()) {
            break;
        }
        const std::size_t best = std::ranges::max_element(gains, {}, [](const auto& gain) {
                                     return gain.second;
                                 })->first;
        chosen.insert(best);
        used += sentences_[best].words;
        std::erase_if(
            wanted, [&](const std::string& stem) { return sentences_[best].stems.contains(stem); });
    }
    std::string passage;
    for (const std::size_t sentence : chosen.empty() ? std::set<std::size_t>{0} : chosen) {
        passage.append(passage.empty() ? "" : "\n").append(sentences_.at(sentence).span.in(text_));
    }
    return passage;
}

} // namespace cebag::spans
