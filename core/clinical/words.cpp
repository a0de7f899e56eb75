#include "core/clinical/words.h"

#include <QRegularExpression>
#include <QString>

#include <algorithm>
#include <array>

namespace cebag::clinical {

namespace {

using namespace Qt::StringLiterals;

/// Short stems would run together, as "noted" and "not".
bool replaceEnding(std::string& word, std::string_view ending, std::string_view by = {},
                   std::size_t shortest = 4) {
    if (!word.ends_with(ending) || word.size() - ending.size() + by.size() < shortest) {
        return false;
    }
    word.replace(word.size() - ending.size(), ending.size(), by);
    return true;
}

/// It leaves Latin endings to the lexicon, since they tell "ileum" from "ileus".
std::string stemOf(std::string word) {
    // These would become other words, and "an enhanced scan" is not "an enhancing mass".
    static constexpr auto whole = std::to_array<std::string_view>(
        {"clearly", "normally", "nearly", "million", "billion", "trillion", "enhanced"});
    if (std::ranges::find(whole, word) != whole.end()) {
        return word;
    }
    replaceEnding(word, "ae", "a");
    for (const std::string_view pair : {"ae", "oe"}) {
        if (const auto at = word.find(pair); at != std::string::npos && word.size() > 5) {
            word.erase(at, 1);
        }
    }
    if (!replaceEnding(word, "ies", "y") && !word.ends_with("ss") && !word.ends_with("us") &&
        !word.ends_with("is")) {
        replaceEnding(word, "s", "", 3);
    }
    static constexpr auto endings =
        std::to_array<std::pair<std::string_view, std::string_view>>({{"ification", "ify"},
                                                                      {"ization", "is"},
                                                                      {"isation", "is"},
                                                                      {"ized", "is"},
                                                                      {"izing", "is"},
                                                                      {"ize", "is"},
                                                                      {"ied", "y"},
                                                                      {"sity", "s"},
                                                                      {"ement", ""},
                                                                      {"ness", ""},
                                                                      {"ing", ""},
                                                                      {"ion", ""},
                                                                      {"ed", ""},
                                                                      {"ly", ""},
                                                                      {"tre", "ter"},
                                                                      {"e", ""}});
    for (const auto& [ending, by] : endings) {
        if (replaceEnding(word, ending, by)) {
            break;
        }
    }
    replaceEnding(word, "our", "or", 5);
    return word;
}

/// Without accents, invisible characters and apostrophes, and with one form of each mark.
QString plain(std::string_view text) {
    static const QRegularExpression unseen(uR"([\p{Mn}\p{Cf}]|['’]s\b|['’])"_s);
    static const QRegularExpression dash(uR"([\p{Pd}−])"_s);
    return QString::fromUtf8(text)
        .normalized(QString::NormalizationForm_KD)
        .remove(unseen)
        .replace(dash, u"-"_s)
        .replace(u'⁄', u'/')
        .replace(u'œ', u"oe"_s)
        .replace(u'æ', u"ae"_s)
        .replace(u'ø', u'o');
}

bool isPrefix(std::string_view word) {
    static constexpr auto prefixes = std::to_array<std::string_view>(
        {"hyper", "hypo", "iso", "intra", "extra", "supra", "infra", "sub", "peri", "retro",
         "micro", "macro", "multi", "uni", "bi", "pre", "post", "antero", "postero"});
    return std::ranges::find(prefixes, word) != prefixes.end();
}

/// The length of the prefix in "nondisplaced" and "unruptured", or 0.
std::size_t negatingPrefixOf(std::string_view word) {
    if (word.size() > 6 && word.starts_with("non")) {
        return 3;
    }
    const bool participle = word.size() > 7 && word.starts_with("un") && word.ends_with("ed");
    return participle && !word.starts_with("under") && !word.starts_with("uni") ? 2 : 0;
}

} // namespace

std::vector<Word> wordsOf(std::string_view text) {
    static const QRegularExpression pattern(uR"((?x) \p{Han}
        | \d\+\d(?!\d)                                  # a Gleason pattern, whose order matters
        | \d{1,3}(?:,\d{3}){1,6}(?!\d)(?:\.\d++)?
        | (?<![\d,])\d++,\d\d?(?![\d,])                 # a decimal comma
        | \d++(?:\.\d++)? | (?<![\w.)])\.\d++
        | (?!(?:[xX]|of|in|is|on|to|the)\d)[A-Za-z]{1,3}\d{1,3}+(?!\d)  # T2, CD20
        | \b(?:I{2,3}|IV)(?=[ABCabc]\b)                 # stage IIIA
        | \p{Ll}{2,}+(?=\p{Lu}\p{Ll})                   # a lost space, as in "inJuly"
        | [^\P{L}\p{Han}]++
        | -(?=\s?\d|ve\b|$)
        | (?<!\b[A-Z]|\bDr|\bSt|\bMr|\bvs|\bapprox)\.
        | [,;:!?()/%°<>≤≥~+×&\n。、])"_s);
    const QString whole = plain(text);
    std::vector<Word> words;
    for (const QRegularExpressionMatch& match : pattern.globalMatch(whole)) {
        const qsizetype start = match.capturedStart();
        Word word{.text = match.captured().toCaseFolded().toStdString(),
                  .capital = whole[start].isUpper(),
                  .glued = start > 0 && !whole[start - 1].isSpace()};
        if (whole[start] == u'.' && word.text.size() > 1) {
            word.text.insert(0, "0");
        }
        const bool letters = whole[start].isLetter();
        if (letters && !words.empty() && isPrefix(words.back().text) && word.text.size() > 3) {
            word.text.insert(0, words.back().text);
            words.pop_back();
        } else if (const std::size_t length = negatingPrefixOf(word.text)) {
            words.push_back({"non", "non", word.capital, word.glued});
            word.text.erase(0, length);
        }
        word.stem = stemOf(word.text);
        words.push_back(std::move(word));
    }
    return words;
}

} // namespace cebag::clinical
