#include "core/text/tokenizer.h"

#include "core/text/tokenizer_faults.h"

#include <nlohmann/json.hpp>
#include <unicode/unistr.h>

#include <algorithm>
#include <format>

namespace cebag {

using nlohmann::json;

namespace {

constexpr const char* wordPattern =
    R"('s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+)";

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

Tokenizer::Tokenizer(std::filesystem::path file) : file_(std::move(file)) {
    const json description = readJson(file_, fetchModelAgain);
    try {
        readPipeline(description);
        readModel(description.at("model"));
        readControls(description.at("added_tokens"));
    } catch (const json::exception&) {
        throw incomplete(file_);
    }
}

void Tokenizer::require(bool supported, const std::string& feature) const {
    if (!supported) {
        throw unsupported(file_, feature);
    }
}

void Tokenizer::readPipeline(const json& description) {
    const auto type = description.at("model").at("type").get<std::string>();
    require(type == "BPE", "the model " + type);
    require(!isSet(description, "normalizer"), "a normalizer");
    if (isSet(description, "pre_tokenizer")) {
        readPreTokenizer(description.at("pre_tokenizer"), 0);
    }
    require(byteLevel_, "a vocabulary of characters rather than bytes");
}

void Tokenizer::readPreTokenizer(const json& step, int depth) {
    const auto type = step.at("type").get<std::string>();
    require(!byteLevel_, "a pre-tokenizer after ByteLevel");
    if (type == "Sequence" && depth < 4) {
        for (const json& inner : step.at("pretokenizers")) {
            readPreTokenizer(inner, depth + 1);
        }
    } else if (type == "Digits") {
        preTokenizer_.isolate(isSet(step, "individual_digits") ? R"(\p{N})" : R"(\p{N}+)");
    } else {
        require(type == "ByteLevel", "the pre-tokenizer " + type);
        require(!isSet(step, "add_prefix_space"), "add_prefix_space");
        if (step.value("use_regex", true)) {
            preTokenizer_.isolate(wordPattern);
        }
        byteLevel_ = true;
    }
}

void Tokenizer::readModel(const json& model) {
    for (const char* option : {"dropout", "unk_token", "continuing_subword_prefix",
                               "end_of_word_suffix", "byte_fallback", "ignore_merges"}) {
        require(!isSet(model, option), option);
    }
    std::unordered_map<std::string, TokenId> ids;
    for (const auto& [spelling, value] : model.at("vocab").items()) {
        const auto id = value.get<TokenId>();
        if (id < 0) {
            throw incomplete(file_);
        }
        ids[spelling] = id;
        if (const std::string& bytes = bytes_[id] = bytesSpelledBy(spelling); bytes.size() == 1) {
            byteIds_[static_cast<unsigned char>(bytes.front())] = id;
        }
    }
    // Without these, questions would lose letters or fall apart into them, and nothing would say
    // so.
    if (std::count(&byteIds_[' '], &byteIds_['~' + 1], std::nullopt) > 0 ||
        !model.at("merges").is_array()) {
        throw incomplete(file_);
    }
    const auto idOf = [&](const std::string& spelling) {
        const auto found = ids.find(spelling);
        if (found == ids.end()) {
            throw Error(
                std::format("{} merges a token that is not in its vocabulary.", file_.string()),
                fetchModelAgain);
        }
        return found->second;
    };
    for (const json& merge : model.at("merges")) {
        // Older files write a merge as "left right", and newer ones as a pair.
        std::array<std::string, 2> pair;
        if (merge.is_string()) {
            const auto& text = merge.get_ref<const std::string&>();
            pair = {text.substr(0, text.find(' ')), text.substr(text.find(' ') + 1)};
        } else {
            merge.get_to(pair);
        }
        merges_.add(idOf(pair[0]), idOf(pair[1]), idOf(pair[0] + pair[1]));
    }
}

void Tokenizer::readControls(const json& added) {
    for (const json& token : added) {
        const auto id = token.at("id").get<TokenId>();
        const std::string& text = bytes_[id] = token.at("content").get<std::string>();
        // A fine-tune may add ordinary words, which would then have to be matched in questions.
        require(!text.empty() && (isSet(token, "special") || text.starts_with('<')),
                std::format("the added word '{}'", text));
        for (const char* option : {"lstrip", "rstrip", "single_word"}) {
            require(!isSet(token, option), std::format("{} on the token {}", option, text));
        }
        controls_.emplace_back(text, id);
    }
    std::ranges::stable_sort(controls_, std::greater(),
                             [](const auto& control) { return control.first.size(); });
}

void Tokenizer::appendText(const std::string& text, Ids& ids) const {
    for (const std::string& word : preTokenizer_.split(text)) {
        Ids symbols;
        for (const char byte : word) {
            // Some vocabularies lack a few control bytes, which the reference library drops too.
            if (const std::optional<TokenId> id = byteIds_[static_cast<unsigned char>(byte)]) {
                symbols.push_back(*id);
            }
        }
        const Ids merged = merges_.apply(std::move(symbols));
        ids.insert(ids.end(), merged.begin(), merged.end());
    }
}

Ids Tokenizer::encode(std::span<const Piece> pieces) const {
    Ids ids;
    std::string text;
    for (const Piece& piece : pieces) {
        if (!piece.markup) {
            text += piece.text;
            continue;
        }
        for (std::string_view rest = piece.text; !rest.empty();) {
            const auto control = std::ranges::find_if(
                controls_, [&](const auto& entry) { return rest.starts_with(entry.first); });
            if (control == controls_.end()) {
                text += rest.front();
                rest.remove_prefix(1);
            } else {
                appendText(std::exchange(text, {}), ids);
                ids.push_back(control->second);
                rest.remove_prefix(control->first.size());
            }
        }
    }
    appendText(text, ids);
    return ids;
}

TokenId Tokenizer::controlId(const std::string& token) const {
    const auto found =
        std::ranges::find_if(controls_, [&](const auto& entry) { return entry.first == token; });
    if (found == controls_.end()) {
        throw lacking(file_, token);
    }
    return found->second;
}

std::string Tokenizer::bytesOf(TokenId id) const {
    const auto found = bytes_.find(id);
    return found == bytes_.end() ? std::string() : found->second;
}

} // namespace cebag
