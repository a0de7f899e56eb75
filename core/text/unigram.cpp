#include "core/text/unigram.h"

#include "core/text/tokenizer_faults.h"
#include "core/text/tokenizer_files.h"
#include "core/text/unicode.h"

#include <nlohmann/json.hpp>
#include <unicode/uchar.h>
#include <unicode/unistr.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <limits>
#include <map>

namespace cebag {

using nlohmann::json;

namespace {

constexpr std::string_view wordStart = "\u2581";
constexpr double unknownPenalty = 10; // SentencePiece's.

/// Composed, with no white space at its end and with `wordStart` before each word. A run of white
/// space is one gap, but a lone space of another kind, such as U+00A0, is a character.
std::string prepared(std::string_view text) {
    const icu::UnicodeString whole = icu::UnicodeString::fromUTF8(composed(text));
    icu::UnicodeString marked;
    std::int32_t spaces = 0;
    for (std::int32_t i = 0; i < whole.length(); ++i) {
        if (u_isUWhiteSpace(whole[i]) != 0) {
            ++spaces;
            continue;
        }
        if (spaces > 0) {
            const bool gap = spaces > 1 || std::u16string_view(u" \n\r\t").find(whole[i - 1]) !=
                                               std::u16string_view::npos;
            marked += gap ? u'\u2581' : whole[i - 1];
        }
        marked += whole[i];
        spaces = 0;
    }
    std::string bytes;
    marked.toUTF8String(bytes);
    return bytes.empty() || bytes.starts_with(wordStart) ? bytes : std::string(wordStart) + bytes;
}

} // namespace

UnigramTokenizer::UnigramTokenizer(const std::filesystem::path& folder) {
    const std::filesystem::path file = tokenizerFilesOf(folder).front();
    try {
        read(file);
    } catch (const json::exception&) {
        throw incomplete(file);
    }
}

void UnigramTokenizer::read(const std::filesystem::path& file) {
    const json description = describeTokenizer(file.parent_path());
    const json& model = description.at("model");
    if (const auto type = model.at("type").get<std::string>(); type != "Unigram") {
        throw unsupported(file, "the model " + type);
    }
    TokenId id = 0;
    pieces_.reserve(model.at("vocab").size());
    for (const json& entry : model.at("vocab")) {
        const auto& spelling = entry.at(0).get_ref<const std::string&>();
        const Piece& piece = pieces_[spelling] = {id++, entry.at(1).get<double>()};
        longest_ = std::max(longest_, spelling.size());
        unknown_.score = std::min(unknown_.score, piece.score - unknownPenalty);
    }
    if (!pieces_.contains(std::string(wordStart))) {
        throw incomplete(file);
    }

    std::map<std::string, TokenId> controls;
    for (const json& token : description.at("added_tokens")) {
        const auto text = token.at("content").get<std::string>();
        if (!token.value("special", false)) {
            throw unsupported(file, std::format("the added word '{}'", text));
        }
        controls[text] = token.at("id").get<TokenId>();
        pieces_.erase(text);
    }
    const auto control = [&](const std::string& token) {
        return controls.contains(token) ? controls.at(token) : throw lacking(file, token);
    };
    start_ = control("[CLS]");
    separator_ = control("[SEP]");
    unknown_.id = control("[UNK]");
}

/// The likeliest way to spell the word in pieces, by Viterbi's algorithm.
void UnigramTokenizer::appendWord(std::string_view word, Ids& ids) const {
    struct Path {
        double score = -std::numeric_limits<double>::infinity();
        std::size_t from = 0; ///< Where its last piece starts.
        TokenId id = 0;
    };
    std::vector<Path> best(word.size() + 1); // By the byte at which they end.
    best.front().score = 0;
    const auto afterCharacter = [&](std::size_t at) {
        return at + 1 + U8_COUNT_TRAIL_BYTES(word[at]);
    };
    for (std::size_t from = 0; from < word.size(); from = afterCharacter(from)) {
        std::size_t end = from;
        do {
            end = afterCharacter(end);
            const auto found = pieces_.find(std::string(word.substr(from, end - from)));
            const bool known = found != pieces_.end();
            const Piece& piece = known ? found->second : unknown_;
            const double score = best[from].score + piece.score;
            if ((known || end == afterCharacter(from)) && score > best[end].score) {
                best[end] = {score, from, piece.id};
            }
        } while (end < word.size() && end - from < longest_);
    }

    Ids backwards;
    for (std::size_t end = word.size(); end > 0; end = best[end].from) {
        // A run of unknown characters is one token.
        if (best[end].id != unknown_.id || backwards.empty() || backwards.back() != unknown_.id) {
            backwards.push_back(best[end].id);
        }
    }
    ids.insert(ids.end(), backwards.rbegin(), backwards.rend());
}

Ids UnigramTokenizer::encodePair(std::string_view first, std::string_view second) const {
    Ids ids{start_};
    for (const std::string& text : {prepared(first), prepared(second)}) {
        for (std::string_view rest = text; !rest.empty();) {
            const std::string_view word = rest.substr(0, rest.find(wordStart, 1));
            appendWord(word, ids);
            rest.remove_prefix(word.size());
        }
        ids.push_back(separator_);
    }
    return ids;
}

} // namespace cebag
