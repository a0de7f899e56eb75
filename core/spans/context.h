#pragma once

#include "core/domain/text_span.h"

#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

namespace cebag::spans {

/// A word in one letter case, without the punctuation at its ends.
std::string normalised(std::string_view word);

using Stems = std::set<std::string>;

/// The starts of the text's words, other than those of grammar. "OutdoorSeating" is two words.
Stems stemsOf(std::string_view text);

/// Whether it has a word such as "no", "without" or "false".
bool denies(std::string_view text);

/// The text that an answer should rest on, ready to be searched.
class Context {
public:
    explicit Context(std::string text);

    const std::string& text() const { return text_; }
    std::size_t wordCount() const { return words_.size(); }
    std::size_t sentenceCount() const { return sentences_.size(); }

    /// Whether these normalised words, of which there are at most four, follow each other in it.
    bool hasPhrase(std::span<const std::string> words) const;
    bool hasNumeral(const std::string& numeral) const { return numerals_.contains(numeral); }
    bool hasStem(const std::string& stem) const { return holders_.contains(stem); }
    /// Whether the shortest sentence with this stem denies something.
    bool isDenied(const std::string& stem) const;

    /// Up to the end of so many words.
    std::string_view firstWords(std::size_t count) const;
    /// The few sentences that between them have most of these stems, the rare ones first, within so
    /// many words. They keep their order.
    std::string passageFor(Stems wanted, std::size_t words) const;

private:
    struct Sentence {
        TextSpan span;
        std::size_t words = 0;
        Stems stems;
    };

    std::string text_;
    std::vector<TextSpan> words_;
    std::set<std::string> phrases_;
    std::set<std::string> numerals_;
    std::vector<Sentence> sentences_;
    std::map<std::string, std::vector<std::size_t>> holders_; ///< The sentences with each stem.
};

/// Its runs of digits, each with any commas and points inside it.
std::vector<std::string> numeralsOf(std::string_view text);

} // namespace cebag::spans
