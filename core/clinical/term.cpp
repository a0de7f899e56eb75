#include "core/clinical/reading.h"

#include <algorithm>
#include <array>

namespace cebag::clinical {

namespace {

constexpr std::string_view digits = "0123456789";

/// References have slips such as "carcioma". A changed letter is no slip: it makes "ilium" of
/// "ileum".
bool lacksOneLetter(std::string_view slip, std::string_view word) {
    if (slip.size() < 6 || slip.size() + 1 != word.size()) {
        return false;
    }
    const auto same =
        static_cast<std::size_t>(std::ranges::mismatch(slip, word).in1 - slip.begin());
    return same >= 3 && slip.substr(same) == word.substr(same + 1);
}

/// The same for codes of one series. The levels of the spine make one.
std::string seriesOf(const std::string& code) {
    const auto digit = code.find_first_of(digits);
    if (digit == std::string::npos) {
        return "letter";
    }
    return digit == 1 && std::string_view("ctls").find(code[0]) != std::string_view::npos
               ? "spine"
               : code.substr(0, digit);
}

bool haveOpposedPrefixes(std::string_view a, std::string_view b) {
    static constexpr auto pairs = std::to_array<std::pair<std::string_view, std::string_view>>(
        {{"hyper", "hypo"},  {"hyper", "iso"},    {"hypo", "iso"},       {"hyper", "normo"},
         {"hypo", "normo"},  {"intra", "extra"},  {"supra", "infra"},    {"supra", "sub"},
         {"epi", "sub"},     {"pre", "post"},     {"micro", "macro"},    {"endo", "exo"},
         {"uni", "multi"},   {"uni", "bi"},       {"mono", "poly"},      {"homo", "hetero"},
         {"tachy", "brady"}, {"antero", "retro"}, {"antero", "postero"}, {"dextro", "levo"},
         {"ab", "ad"},       {"un", ""},          {"pseudo", ""},        {"bi", "tri"}});
    return std::ranges::any_of(pairs, [&](const auto& pair) {
        return a.starts_with(pair.first) && b.starts_with(pair.second) &&
               a.size() >= pair.first.size() + 4 &&
               a.substr(pair.first.size()) == b.substr(pair.second.size());
    });
}

} // namespace

bool Term::isCode() const {
    return key.size() == 1 || key.find_first_of(digits) != std::string::npos;
}

bool Term::implies(const Term& other) const {
    if (quantity || other.quantity) {
        return quantity && other.quantity && other.quantity->covers(*quantity);
    }
    return key == other.key || meaning->broader.contains(other.key) ||
           (!isCode() && (lacksOneLetter(key, other.key) || lacksOneLetter(other.key, key)));
}

bool Term::opposes(const Term& other) const {
    if (implies(other) || other.implies(*this)) {
        return false;
    }
    if (quantity || other.quantity) {
        return quantity && other.quantity && quantity->isYear() == other.quantity->isYear();
    }
    for (const auto& [set, member] : meaning->poles) {
        const auto found = other.meaning->poles.lower_bound({set, ""});
        if (found != other.meaning->poles.end() && found->first == set &&
            !other.meaning->poles.contains({set, member})) {
            return true;
        }
    }
    return (isCode() && other.isCode() && seriesOf(key) == seriesOf(other.key)) ||
           haveOpposedPrefixes(key, other.key) || haveOpposedPrefixes(other.key, key);
}

bool Term::rivals(const Term& other) const {
    const auto shared = [&](const std::string& kind) {
        return other.meaning->broader.contains(kind);
    };
    return opposes(other) || (!implies(other) && !other.implies(*this) &&
                              std::ranges::any_of(meaning->broader, shared));
}

} // namespace cebag::clinical
