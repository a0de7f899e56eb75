#include "core/imaging/dicom/character_sets.h"

#include "core/imaging/dicom/item.h"

#include <unicode/unistr.h>

/// ICU converts, because its tables are in its library, whereas DCMTK's are files that it must
/// find. Neither follows DICOM's use of ISO 2022 through the flaws of real files, so that is here.
namespace cebag::dicom {

namespace {

constexpr char escape = '\x1B';

/// A set for the bytes over 127.
struct UpperSet {
    std::string_view number;   ///< In the ISO register, with which DICOM's term ends.
    std::string_view sequence; ///< What follows an escape to select it.
    const char* converter;
};

constexpr auto upperSets = std::to_array<UpperSet>({{"100", "-A", "windows-1252"},
                                                    {"101", "-B", "ISO-8859-2"},
                                                    {"109", "-C", "ISO-8859-3"},
                                                    {"110", "-D", "ISO-8859-4"},
                                                    {"144", "-L", "ISO-8859-5"},
                                                    {"127", "-G", "ISO-8859-6"},
                                                    {"126", "-F", "ISO-8859-7"},
                                                    {"138", "-H", "ISO-8859-8"},
                                                    {"148", "-M", "ISO-8859-9"},
                                                    {"203", "-b", "ISO-8859-15"},
                                                    {"166", "-T", "TIS-620"},
                                                    {"13", ")I", "Shift_JIS"},
                                                    {"149", "$)C", "windows-949"},
                                                    {"58", "$)A", "GB18030"}});

/// The set for the bytes under 128.
enum class LowerSet { Ascii, JisX0208, JisX0212 };

constexpr auto lowerSets =
    std::to_array<std::pair<std::string_view, LowerSet>>({{"(B", LowerSet::Ascii},
                                                          {"(J", LowerSet::Ascii},
                                                          {"$B", LowerSet::JisX0208},
                                                          {"$(D", LowerSet::JisX0212}});

std::string converted(std::string_view bytes, const char* converter) {
    std::string text;
    return icu::UnicodeString(std::to_address(bytes.begin()),
                              static_cast<std::int32_t>(bytes.size()), converter)
        .toUTF8String(text);
}

/// The converter for the first of the sets that has bytes over 127; null if none has.
const char* declaredConverter(std::string_view characterSets) {
    for (const std::string_view term : valuesIn(characterSets)) {
        const std::string_view number = term.substr(term.find_last_not_of("0123456789") + 1);
        if (term == "GBK" || number == "18030") {
            return "GB18030";
        }
        if (number == "192") {
            return "UTF-8";
        }
        if (const auto* set = std::ranges::find(upperSets, number, &UpperSet::number);
            set != upperSets.end()) {
            return set->converter;
        }
    }
    return nullptr;
}

/// EUC-JP is the same two sets with the top bits on, and a mark before each pair of the second.
std::string japanese(std::string_view pairs, LowerSet set) {
    std::string euc;
    bool first = true;
    for (const char byte : pairs) {
        if (static_cast<unsigned char>(byte) <= ' ') {
            euc += byte;
            continue;
        }
        if (first && set == LowerSet::JisX0212) {
            euc += '\x8F';
        }
        euc += static_cast<char>(static_cast<unsigned char>(byte) | 0x80U);
        first = !first;
    }
    return converted(euc, "EUC-JP");
}

std::string withEscapes(std::string_view rest, const char* initial) {
    const char* upper = initial;
    LowerSet lower = LowerSet::Ascii;
    std::string text;
    const auto consumes = [&](std::string_view start) {
        const bool found = rest.starts_with(start);
        rest.remove_prefix(found ? start.size() : 0);
        return found;
    };
    while (!rest.empty()) {
        if (consumes({&escape, 1})) {
            if (const auto* set = std::ranges::find_if(upperSets, consumes, &UpperSet::sequence);
                set != upperSets.end()) {
                upper = set->converter;
            } else if (const auto* named = std::ranges::find_if(
                           lowerSets, [&](const auto& entry) { return consumes(entry.first); });
                       named != lowerSets.end()) {
                lower = named->second;
            }
            continue;
        }
        std::string_view run = rest.substr(0, rest.find(escape));
        if (lower != LowerSet::Ascii) {
            text += japanese(run, lower);
        } else {
            // Each line, value and part of a name starts in the first set again.
            const std::size_t delimiter = run.find_first_of("\r\n\t\f\\^=");
            run = run.substr(0, std::max<std::size_t>(delimiter, 1));
            text += converted(run, upper);
            upper = delimiter == 0 ? initial : upper;
        }
        rest.remove_prefix(run.size());
    }
    return text;
}

} // namespace

std::string utf8Of(std::string_view text, std::string_view characterSets) {
    if (std::ranges::all_of(text,
                            [](unsigned char byte) { return byte < 0x80 && byte != escape; })) {
        return std::string(text);
    }
    const char* converter = declaredConverter(characterSets);
    if (!converter) {
        // Many writers declare nothing. Text that is valid as UTF-8 is hardly ever anything else.
        converter = converted(text, "UTF-8") == text ? "UTF-8" : upperSets.front().converter;
    }
    return text.find(escape) == std::string_view::npos ? converted(text, converter)
                                                       : withEscapes(text, converter);
}

} // namespace cebag::dicom
