#include "core/clinical/quantity.h"

#include "core/clinical/lexicon.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>

namespace cebag::clinical {

namespace {

std::optional<double> valueOf(std::string numeral) {
    const auto comma = numeral.find(',');
    if (comma != std::string::npos && numeral.size() - comma < 4) {
        numeral[comma] = '.';
    }
    std::erase(numeral, ',');
    double value = 0;
    const char* end = numeral.data() + numeral.size();
    const auto read = std::from_chars(numeral.data(), end, value, std::chars_format::fixed);
    const bool whole = read.ec == std::errc() && read.ptr == end && std::isfinite(value);
    return whole ? std::optional(value) : std::nullopt;
}

/// Reads one quantity, moving along the words.
class Parser {
public:
    Parser(std::span<const Word> words, std::size_t at, bool numbered)
        : words_(words), at_(at), numbered_(numbered) {}

    std::size_t position() const { return at_; }

    std::optional<Quantity> quantity() {
        const bool rough = takeRole("@about");
        const bool over = takeRole("@over");
        const bool under = takeRole("@under");
        const bool between = take("between");
        std::optional<Quantity> read = measure();
        if (!read) {
            return {};
        }
        extend(*read, between);
        if (!rough && read->low < 1e6) {
            read->slack = 0;
        }
        if (over && !read->isYear()) {
            read->high = std::numeric_limits<double>::max();
        } else if (under && !read->isYear()) {
            read->low = std::min(read->low, 0.0);
        }
        return read;
    }

private:
    std::span<const Word> rest() const { return words_.subspan(at_); }
    bool sees(std::string_view text) const {
        return at_ < words_.size() && words_[at_].text == text;
    }

    bool take(std::string_view text) {
        const bool seen = sees(text);
        at_ += seen ? 1 : 0;
        return seen;
    }

    bool takeRole(std::string_view role) {
        const Phrase phrase = phraseAt(rest());
        const bool seen = phrase.length > 0 && phrase.senses[0].key == role;
        at_ += seen ? phrase.length : 0;
        return seen;
    }

    /// Takes a number word whose value suits.
    std::optional<double> spelt(const auto& suits) {
        const Phrase phrase = phraseAt(rest());
        const auto value = phrase.senses.size() == 1 ? valueOf(phrase.senses[0].key) : std::nullopt;
        if (!value || !suits(*value)) {
            return {};
        }
        at_ += phrase.length;
        return value;
    }

    std::optional<double> roman() {
        static constexpr auto numerals = std::to_array<std::string_view>(
            {"i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii"});
        const std::string& text = words_[at_].text;
        const auto* found = std::ranges::find(numerals, text);
        const bool expected = (at_ > 0 && takesNumeral(words_[at_ - 1])) ||
                              (numbered_ && (text == "iv" || at_ + 2 >= words_.size()));
        if (found == numerals.end() || ((text.size() == 1 || text == "iv") && !expected)) {
            return {};
        }
        ++at_;
        return static_cast<double>(found - numerals.begin() + 1);
    }

    std::optional<double> belowHundred() {
        auto value = spelt([](double v) { return v < 100; });
        if (value && *value >= 20 && !sees("seconds")) {
            *value += spelt([](double v) { return v >= 1 && v < 10; }).value_or(0);
        }
        return value;
    }

    std::optional<double> inWords() {
        auto value = belowHundred();
        if (!value) {
            return spelt([](double v) { return v >= 100; });
        }
        if (spelt([](double v) { return v == 100; })) {
            take("and");
            value = *value * 100 + belowHundred().value_or(0);
        }
        if (take("point")) {
            double place = 1;
            while (const auto digit = spelt([](double v) { return v < 10; })) {
                place /= 10;
                *value += *digit * place;
            }
        }
        return value;
    }

    /// Halves, thirds and quarters. Other pairs, as in "2/12 nodes", are two numbers.
    std::optional<double> fraction() {
        if (at_ + 2 >= words_.size() || words_[at_ + 1].text != "/") {
            return {};
        }
        const auto above = valueOf(words_[at_].text);
        const auto below = valueOf(words_[at_ + 2].text);
        if (!above || !below || *above >= *below || *below > 4) {
            return {};
        }
        at_ += 3;
        return *above / *below;
    }

    std::optional<double> inDigits(double& step) {
        if (const auto part = fraction()) {
            return part;
        }
        const std::string& text = words_[at_++].text;
        if (const auto point = text.find('.'); point != std::string::npos) {
            step = std::pow(10.0, -static_cast<double>(text.size() - point - 1));
        }
        if (at_ < words_.size() && words_[at_].glued) {
            std::ignore = take("st") || take("nd") || take("rd") || take("th");
        }
        const auto value = valueOf(text);
        return value ? std::optional(*value + fraction().value_or(0)) : std::nullopt;
    }

    bool takeSign() {
        const bool dash = sees("-") && !words_[at_].glued && at_ + 1 < words_.size() &&
                          words_[at_ + 1].glued && (at_ == 0 || !words_[at_ - 1].isNumeral());
        return take("minus") || (dash && take("-"));
    }

    /// One number, with its unit.
    std::optional<Quantity> measure() {
        const double sign = takeSign() ? -1 : 1;
        if (at_ == words_.size()) {
            return {};
        }
        double step = 1;
        std::optional<double> value = roman();
        if (!value) {
            value = words_[at_].isNumeral() ? inDigits(step) : inWords();
        }
        if (!value) {
            return {};
        }
        if (takeRole("@and_a_half")) {
            *value += 0.5;
        } else if (*value == 0.5) {
            std::ignore = take("a") || take("an");
        }
        const double scale = spelt([](double v) { return v >= 1000; }).value_or(1);
        Quantity read{sign * *value * scale, sign * *value * scale, step * scale / 2};
        if (read.isYear() && std::fmod(read.low, 10) == 0 && take("s")) {
            read.high += 9;
        } else if (const Phrase unit = unitAt(rest()); unit.length > 0) {
            read.dimension = unit.senses[0].key;
            read.unit = valueOf(unit.senses[1].key).value_or(1);
            at_ += unit.length;
        }
        return read;
    }

    /// Takes the far end of a range. Two years stay apart, since either may be the answer.
    void extend(Quantity& range, bool between) {
        const std::size_t start = at_;
        if (!range.isYear() && (take("-") || take("to") || (between && take("and")))) {
            const auto end = measure();
            if (end && range.dimension.empty() && !end->isYear()) {
                range.dimension = end->dimension;
                range.unit = end->unit;
            }
            if (end && !end->isYear() && range.dimension == end->dimension &&
                end->high * end->unit > range.low * range.unit) {
                range.high = end->high * end->unit / range.unit;
                return;
            }
        }
        at_ = start;
    }

    std::span<const Word> words_;
    std::size_t at_;
    bool numbered_;
};

} // namespace

bool Quantity::isYear() const {
    return dimension.empty() && low >= 1000 && high <= 2100 && low == std::floor(low);
}

bool Quantity::covers(const Quantity& other) const {
    const bool bothHaveUnits = !dimension.empty() && !other.dimension.empty();
    if (bothHaveUnits && dimension != other.dimension) {
        return false;
    }
    const double factor = bothHaveUnits ? other.unit / unit : 1;
    // Rounding excuses a difference in the digits, never one of unit.
    const double margin = std::max(
        std::abs(low) * 1e-9,
        isYear() || factor != 1 ? 0 : std::min(std::max(slack, other.slack), std::abs(low) / 10));
    return other.low * factor >= low - margin && other.high * factor <= high + margin;
}

std::optional<QuantityRead> quantityAt(std::span<const Word> words, std::size_t at, bool numbered) {
    Parser parser(words, at, numbered);
    if (std::optional<Quantity> quantity = parser.quantity()) {
        return QuantityRead{std::move(*quantity), parser.position() - at};
    }
    return {};
}

bool takesNumeral(const Word& word) {
    static constexpr auto nouns = std::to_array<std::string_view>(
        {"grade", "stage", "type", "class", "segment", "nerve", "cn", "category", "zone", "level",
         "factor", "rads", "birads", "bosniak", "harris", "fort", "war", "phase"});
    return std::ranges::find(nouns, word.text) != nouns.end();
}

} // namespace cebag::clinical
