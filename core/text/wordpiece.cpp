#include "core/text/wordpiece.h"

#include "core/text/tokenizer_faults.h"
#include "core/text/tokenizer_files.h"

#include <nlohmann/json.hpp>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <array>

namespace cebag {

using nlohmann::json;

namespace {

constexpr int longestWord = 100;
constexpr const char* continuation = "##";

/// The blocks that BERT counts, which leave out kana and hangul.
bool isIdeograph(UChar32 letter) {
    constexpr std::array<std::array<UChar32, 2>, 7> blocks{{{0x3400, 0x4DBF},
                                                            {0x4E00, 0x9FFF},
                                                            {0xF900, 0xFAFF},
                                                            {0x20000, 0x2A6DF},
                                                            {0x2A700, 0x2B81F},
                                                            {0x2B920, 0x2CEAF},
                                                            {0x2F800, 0x2FA1F}}};
    return std::ranges::any_of(
        blocks, [&](const auto& block) { return letter >= block[0] && letter <= block[1]; });
}

bool standsAlone(UChar32 letter) {
    const bool asciiSymbol = letter > ' ' && letter < 0x7F && u_isalnum(letter) == 0;
    return asciiSymbol || u_ispunct(letter) != 0 || isIdeograph(letter);
}

bool isDropped(UChar32 letter, bool stripsAccents) {
    const std::uint32_t kinds =
        U_GC_CC_MASK | U_GC_CF_MASK | U_GC_CO_MASK | (stripsAccents ? U_GC_MN_MASK : 0);
    return letter == 0xFFFD || ((U_GET_GC_MASK(letter) & kinds) != 0 && letter != '\t' &&
                                letter != '\n' && letter != '\r');
}

std::vector<icu::UnicodeString> wordsOf(std::string_view text, bool lowers, bool stripsAccents) {
    icu::UnicodeString whole = icu::UnicodeString::fromUTF8(text);
    if (stripsAccents) {
        UErrorCode status = U_ZERO_ERROR;
        whole = icu::Normalizer2::getNFDInstance(status)->normalize(whole, status);
    }
    std::vector<icu::UnicodeString> words(1);
    for (std::int32_t at = 0; at < whole.length(); at = whole.moveIndex32(at, 1)) {
        const UChar32 letter = whole.char32At(at);
        if (isDropped(letter, stripsAccents)) {
            continue;
        }
        if (u_isUWhiteSpace(letter) != 0) {
            words.emplace_back();
        } else if (standsAlone(letter)) {
            words.emplace_back(letter);
            words.emplace_back();
        } else {
            words.back() += lowers ? u_tolower(letter) : letter;
        }
    }
    return words;
}

} // namespace

WordPieceTokenizer::WordPieceTokenizer(const std::filesystem::path& folder) {
    const std::filesystem::path file = tokenizerFilesOf(folder).front();
    try {
        read(file);
    } catch (const json::exception&) {
        throw incomplete(file);
    }
}

void WordPieceTokenizer::read(const std::filesystem::path& file) {
    const json description = describeTokenizer(file.parent_path());
    const json& model = description.at("model");
    const json& normalizer = description.at("normalizer");
    if (model.at("type") != "WordPiece" || model.at("continuing_subword_prefix") != continuation ||
        normalizer.at("type") != "BertNormalizer" || normalizer.at("clean_text") != true ||
        normalizer.at("handle_chinese_chars") != true ||
        description.at("pre_tokenizer").at("type") != "BertPreTokenizer") {
        throw unsupported(file, "other rules than BERT's");
    }
    lowersCase_ = normalizer.at("lowercase");
    const json& strips = normalizer.at("strip_accents");
    stripsAccents_ = strips.is_null() ? lowersCase_ : strips.get<bool>();
    model.at("vocab").get_to(pieces_);
    const auto control = [&](const std::string& token) {
        return pieces_.contains(token) ? pieces_.at(token) : throw lacking(file, token);
    };
    start_ = control("[CLS]");
    separator_ = control("[SEP]");
    unknown_ = control("[UNK]");
}

/// The longest known piece each time. If any part has none, the whole word is unknown.
void WordPieceTokenizer::appendWord(const std::string& word, Ids& ids) const {
    const std::size_t before = ids.size();
    for (std::size_t from = 0; from < word.size();) {
        auto piece = pieces_.end();
        std::size_t end = word.size() + 1;
        while (piece == pieces_.end() && --end > from) {
            piece = pieces_.find((from > 0 ? continuation : "") + word.substr(from, end - from));
        }
        if (piece == pieces_.end()) {
            ids.resize(before);
            ids.push_back(unknown_);
            return;
        }
        ids.push_back(piece->second);
        from = end;
    }
}

Ids WordPieceTokenizer::encode(std::string_view text) const {
    Ids ids{start_};
    for (const icu::UnicodeString& word : wordsOf(text, lowersCase_, stripsAccents_)) {
        std::string bytes;
        word.countChar32() > longestWord ? ids.push_back(unknown_)
                                         : appendWord(word.toUTF8String(bytes), ids);
    }
    ids.push_back(separator_);
    return ids;
}

} // namespace cebag
