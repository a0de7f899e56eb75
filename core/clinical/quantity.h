#pragma once

#include "core/clinical/words.h"

#include <optional>
#include <span>

namespace cebag::clinical {

/// A number, or the range that "2 to 3" or "over 5" allows.
struct Quantity {
    double low = 0;
    double high = 0;
    double slack = 0;      ///< How far off a number that is said to be rounded may be.
    std::string dimension; ///< Empty if it has no unit.
    double unit = 1;       ///< The size of its unit.

    bool isYear() const;
    /// Whether all of `other` lies in this. One with no unit is taken to have the other's.
    bool covers(const Quantity& other) const;
};

struct QuantityRead {
    Quantity quantity;
    std::size_t length = 0; ///< In words.
};

/// The quantity that starts at words[at], if one does. I, IV, V and X are numbers only after a
/// word such as "grade", or if `numbered` says that the question has one.
std::optional<QuantityRead> quantityAt(std::span<const Word> words, std::size_t at, bool numbered);

/// Whether it is a word, such as "grade", that a Roman numeral may follow.
bool takesNumeral(const Word& word);

} // namespace cebag::clinical
