#include "core/text/tokenizer.h"

#include "core/text/tokenizer_faults.h"
#include "core/text/tokenizer_files.h"
#include "core/text/unicode.h"

#include <nlohmann/json.hpp>
#include <unicode/unistr.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <format>

namespace cebag {

using nlohmann::json;

namespace {

constexpr const char* wordPattern =
    R"('s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+)";

constexpr const char* spaceMark = "\u2581";
constexpr int nestingLimit = 4;

std::string replaced(std::string_view text, std::string_view from, std::string_view to) {
    std::string result;
    for (std::size_t at = 0; (at = text.find(from)) != std::string_view::npos;) {
        result.append(text.substr(0, at)).append(to);
        text.remove_prefix(at + from.size());
    }
    return result.append(text);
}

/// A byte-level vocabulary spells each byte as a visible character: itself where it is one in
/// Latin-1, and otherwise the next unused character from U+0100 on.
std::string bytesSpelledBy(const std::string& spelling) {
    static const std::u16string alphabet = [] {
        std::u16string characters;
        char16_t spare = 0x100;
        for (char16_t byte = 0; byte < 0x100; ++byte) {
            const bool visible = (byte > 0x20 && byte < 0x7F) || (byte > 0xA0 && byte != 0xAD);
            characters += visible ? byte : spare++;
        }
        return characters;
    }();
    const icu::UnicodeString characters = icu::UnicodeString::fromUTF8(spelling);
    std::string bytes;
    for (std::int32_t i = 0; i < characters.length(); ++i) {
        const std::size_t byte = alphabet.find(characters[i]);
        if (byte == std::u16string::npos) {
            return spelling;
        }
        bytes += static_cast<char>(byte);
    }
    return bytes;
}

/// Whether a setting is there and not null, false, zero or empty.
bool isSet(const json& object, const char* key) {
    const auto value = object.find(key);
    return value != object.end() && !value->is_null() && *value != false && *value != 0 &&
           *value != json("");
}

} // namespace

Tokenizer::Tokenizer(const std::filesystem::path& folder)
    : file_(tokenizerFilesOf(folder).front()) {
    try {
        const json description = describeTokenizer(folder);
        const json& model = description.at("model");
        const auto type = model.at("type").get<std::string>();
        require(type == "BPE", "the model " + type);
        if (isSet(description, "normalizer")) {
            readNormalizer(description.at("normalizer"), 0);
        }
        if (isSet(description, "pre_tokenizer")) {
            readPreTokenizer(description.at("pre_tokenizer"), 0);
        }
        require(byteLevel_ != marksSpaces_, "a vocabulary of neither bytes nor marked words");
        readVocabulary(model);
        readAdded(description.at("added_tokens"));
        readMerges(model.at("merges"));
    } catch (const json::exception&) {
        throw incomplete(file_);
    }
}

void Tokenizer::require(bool supported, const std::string& feature) const {
    if (!supported) {
        throw unsupported(file_, feature);
    }
}

void Tokenizer::readNormalizer(const json& step, int depth) {
    const auto type = step.at("type").get<std::string>();
    if (type == "Sequence" && depth < nestingLimit) {
        for (const json& inner : step.at("normalizers")) {
            readNormalizer(inner, depth + 1);
        }
    } else if (type == "NFC") {
        composes_ = true;
    } else if (type == "Prepend" && step.at("prepend") == spaceMark) {
        addedSpace_ = AddedSpace::Always;
    } else {
        require(type == "Replace" && step.at("pattern").value("String", "") == " " &&
                    step.at("content") == spaceMark,
                "the normalizer " + type);
        marksSpaces_ = true;
    }
}

void Tokenizer::readMetaspace(const json& step) {
    require(step.value("replacement", "") == spaceMark, "a Metaspace with another mark");
    if (step.value("split", true)) {
        preTokenizer_.isolate(std::format("{0}[^{0}]*", spaceMark));
    }
    const std::string scheme =
        step.value("add_prefix_space", true) ? step.value("prepend_scheme", "always") : "never";
    if (addedSpace_ == AddedSpace::Never && scheme != "never") {
        addedSpace_ = scheme == "first" ? AddedSpace::First : AddedSpace::EachPart;
    }
    marksSpaces_ = true;
}

void Tokenizer::readPreTokenizer(const json& step, int depth) {
    const auto type = step.at("type").get<std::string>();
    require(!byteLevel_, "a pre-tokenizer after ByteLevel");
    if (type == "Sequence" && depth < nestingLimit) {
        for (const json& inner : step.at("pretokenizers")) {
            readPreTokenizer(inner, depth + 1);
        }
    } else if (type == "Digits") {
        preTokenizer_.isolate(isSet(step, "individual_digits") ? R"(\p{N})" : R"(\p{N}+)");
    } else if (type == "Split") {
        // Gemma's splits at spaces, of which its normalizer has left none.
        if (!marksSpaces_ || step.at("pattern").value("String", "") != " ") {
            require(step.at("behavior") == "Isolated" && !isSet(step, "invert") &&
                        preTokenizer_.isolate(step.at("pattern").at("Regex")),
                    "another kind of Split");
        }
    } else if (type == "Metaspace") {
        readMetaspace(step);
    } else {
        require(type == "ByteLevel", "the pre-tokenizer " + type);
        require(!isSet(step, "add_prefix_space"), "add_prefix_space");
        if (step.value("use_regex", true)) {
            preTokenizer_.isolate(wordPattern);
        }
        byteLevel_ = true;
    }
}

void Tokenizer::readVocabulary(const json& model) {
    for (const char* option :
         {"dropout", "continuing_subword_prefix", "end_of_word_suffix", "ignore_merges"}) {
        require(!isSet(model, option), option);
    }
    require(!byteLevel_ || !isSet(model, "unk_token"), "unk_token");
    require(isSet(model, "byte_fallback") != byteLevel_,
            byteLevel_ ? "byte_fallback" : "characters without byte_fallback");
    ids_.reserve(model.at("vocab").size());
    for (const auto& [spelling, value] : model.at("vocab").items()) {
        const auto id = value.get<TokenId>();
        if (id < 0) {
            throw incomplete(file_);
        }
        ids_[spelling] = id;
        size_ = std::max(size_, static_cast<std::size_t>(id) + 1);
        const std::string& bytes = bytes_[id] =
            byteLevel_ ? bytesSpelledBy(spelling) : replaced(spelling, spaceMark, " ");
        if (byteLevel_ && bytes.size() == 1) {
            byteIds_[static_cast<unsigned char>(bytes.front())] = id;
        }
    }
    for (std::size_t byte = 0; !byteLevel_ && byte < byteIds_.size(); ++byte) {
        if (const auto found = ids_.find(std::format("<0x{:02X}>", byte)); found != ids_.end()) {
            byteIds_.at(byte) = found->second;
            bytes_[found->second] = std::string(1, static_cast<char>(byte));
        }
    }
    // Without these, questions would lose letters and nothing would say so.
    const auto needed = std::span(byteIds_).subspan(byteLevel_ ? ' ' : 0x80, byteLevel_ ? 95 : 64);
    if (std::ranges::count(needed, std::optional<TokenId>()) > 0) {
        throw incomplete(file_);
    }
}

void Tokenizer::readAdded(const json& added) {
    for (const json& token : added) {
        const auto id = token.at("id").get<TokenId>();
        const auto text = token.at("content").get<std::string>();
        if (text.empty() || id < 0) {
            throw incomplete(file_);
        }
        size_ = std::max(size_, static_cast<std::size_t>(id) + 1);
        bytes_[id] = marksSpaces_ ? replaced(text, spaceMark, " ") : text;
        // MedGemma does not flag all of its control tokens as special.
        const bool control = isSet(token, "special") || text.starts_with('<');
        // Such a word would be looked for in the text as the normalizer leaves it.
        const bool respelt =
            isSet(token, "normalized") &&
            (addedSpace_ == AddedSpace::Always ||
             (marksSpaces_ && (text.find(' ') != std::string::npos || bytes_[id] != text)));
        require(control || !(respelt || isSet(token, "single_word")),
                std::format("an option on the added word '{}'", text));
        (control ? controls_ : words_)
            .add(text, {.id = id,
                        .eatsSpaceBefore = isSet(token, "lstrip"),
                        .eatsSpaceAfter = isSet(token, "rstrip")});
    }
}

void Tokenizer::readMerges(const json& merges) {
    if (!merges.is_array()) {
        throw incomplete(file_);
    }
    const auto idOf = [&](const std::string& spelling) {
        const auto found = ids_.find(spelling);
        if (found == ids_.end()) {
            throw Error(
                std::format("{} merges a token that is not in its vocabulary.", file_.string()),
                fetchModelAgain);
        }
        return found->second;
    };
    for (const json& merge : merges) {
        // Older files write a merge as "left right", and newer ones as a pair.
        std::array<std::string, 2> pair;
        if (merge.is_string()) {
            const auto& text = merge.get_ref<const std::string&>();
            pair = {text.substr(0, text.find(' ')), text.substr(text.find(' ') + 1)};
        } else {
            merge.get_to(pair);
        }
        // Text must not become a control token by being merged into one.
        if (const std::string whole = pair[0] + pair[1]; !controls_.find(whole)) {
            merges_.add(idOf(pair[0]), idOf(pair[1]), idOf(whole));
        }
    }
}

Ids Tokenizer::symbolsOf(const std::string& word) const {
    Ids symbols;
    for (std::size_t at = 0; at < word.size();) {
        const std::string character = word.substr(at, 1 + U8_COUNT_TRAIL_BYTES(word[at]));
        at += character.size();
        if (const auto found = byteLevel_ ? ids_.end() : ids_.find(character);
            found != ids_.end()) {
            symbols.push_back(found->second);
            continue;
        }
        for (const char byte : character) {
            // Some vocabularies lack a few control bytes, which the reference library drops too.
            if (const std::optional<TokenId> id = byteIds_[static_cast<unsigned char>(byte)]) {
                symbols.push_back(*id);
            }
        }
    }
    return symbols;
}

void Tokenizer::appendPart(std::string_view part, AddedSpace addedSpace, Ids& ids) const {
    std::string text = composes_ ? composed(part) : std::string(part);
    if (marksSpaces_ && !text.empty()) {
        text = replaced(text, " ", spaceMark);
        const bool wanted =
            addedSpace == AddedSpace::EachPart || (addedSpace == AddedSpace::First && ids.empty());
        if (addedSpace == AddedSpace::Always || (wanted && !text.starts_with(spaceMark))) {
            text.insert(0, spaceMark);
        }
    }
    for (const std::string& word : preTokenizer_.split(text)) {
        const Ids merged = merges_.apply(symbolsOf(word));
        ids.insert(ids.end(), merged.begin(), merged.end());
    }
}

void Tokenizer::appendText(std::string_view text, AddedSpace addedSpace, Ids& ids) const {
    for (std::size_t at = 0; at < text.size();) {
        const AddedTokens::Token* word = words_.atStartOf(text.substr(at));
        if (word == nullptr) {
            ++at;
            continue;
        }
        appendPart(word->before(text.substr(0, at)), addedSpace, ids);
        ids.push_back(word->id);
        text = word->after(text.substr(at + word->length));
        at = 0;
    }
    appendPart(text, addedSpace, ids);
}

Ids Tokenizer::encode(std::span<const Piece> pieces, std::optional<AddedSpace> addedSpace) const {
    const AddedSpace space = addedSpace.value_or(addedSpace_);
    Ids ids;
    std::string text;
    AddedTokens::Token last;
    for (const Piece& piece : pieces) {
        for (std::string_view rest = piece.text; !rest.empty();) {
            const AddedTokens::Token* control = piece.markup ? controls_.atStartOf(rest) : nullptr;
            if (control == nullptr) {
                text += rest.front();
                rest.remove_prefix(1);
                continue;
            }
            appendText(control->before(last.after(text)), space, ids);
            text.clear();
            ids.push_back(control->id);
            rest.remove_prefix(control->length);
            last = *control;
        }
    }
    appendText(last.after(text), space, ids);
    return ids;
}

std::optional<TokenId> Tokenizer::find(const std::string& token) const {
    if (const AddedTokens::Token* control = controls_.find(token)) {
        return control->id;
    }
    const auto found = ids_.find(token);
    return found == ids_.end() ? std::nullopt : std::optional(found->second);
}

TokenId Tokenizer::controlId(const std::string& token) const {
    if (const AddedTokens::Token* control = controls_.find(token)) {
        return control->id;
    }
    throw lacking(file_, token);
}

std::string Tokenizer::bytesOf(TokenId id) const {
    const auto found = bytes_.find(id);
    return found == bytes_.end() ? std::string() : found->second;
}

} // namespace cebag
