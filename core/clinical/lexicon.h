#pragma once

#include "core/clinical/words.h"

#include <set>
#include <span>
#include <unordered_map>

/// What the rules know about words. It is all data, in the folder `lexicon`.
namespace cebag::clinical {

/// One word of what a phrase means.
struct Sense {
    std::string key;       ///< A stem, a numeral, or a role in the sentence, which starts with "@".
    bool optional = false; ///< An answer may leave it unsaid.
};

struct Phrase {
    std::size_t length = 0; ///< In words; 0 if none was found.
    std::span<const Sense> senses;
};

/// The longest known phrase that these words start with.
Phrase phraseAt(std::span<const Word> words);
/// The same among units. Its senses are the dimension and the size, as a numeral.
Phrase unitAt(std::span<const Word> words);

struct Concept {
    std::set<std::string> broader; ///< All that it is a kind or a part of.
    /// The sets of opposites that it falls in, each with the member that it falls under.
    std::set<std::pair<int, std::string>> poles;
    bool clinical = false; ///< It shows that a text is about medicine or about an image.
};

/// Goes by the ending of a word that is not listed, and is empty if that tells nothing.
const Concept& conceptOf(const std::string& key);

} // namespace cebag::clinical
