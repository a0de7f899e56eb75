#pragma once

#include "core/domain/model_format.h"
#include "core/text/added_tokens.h"
#include "core/text/bpe.h"
#include "core/text/pre_tokenizer.h"

#include <nlohmann/json_fwd.hpp>

#include <array>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>

namespace cebag {

/// A BPE tokenizer, over bytes as SmolLM2's and Qwen2's, or over characters as SentencePiece's for
/// Llama, Mistral and Gemma. Any other kind is refused by name.
class Tokenizer {
public:
    /// Part of a prompt. Control tokens are recognised only in markup, so a question that spells
    /// one stays text. Otherwise neighbouring pieces are tokenised as one string.
    struct Piece {
        std::string text;
        bool markup = false;
    };

    /// From a model's folder.
    explicit Tokenizer(const std::filesystem::path& folder);

    /// The one that it was read from.
    const std::filesystem::path& file() const { return file_; }
    /// One more than its highest id.
    std::size_t size() const { return size_; }

    /// Adds no token of its own: a start token is part of the turn format. `addedSpace` overrules
    /// the file.
    Ids encode(std::span<const Piece> pieces, std::optional<AddedSpace> addedSpace = {}) const;

    /// Of any kind, by its spelling.
    std::optional<TokenId> find(const std::string& token) const;
    /// Throws an Error if there is no such control token.
    TokenId controlId(const std::string& token) const;

    /// What a token stands for, which may be part of a character. Empty for an unassigned id.
    std::string bytesOf(TokenId id) const;

private:
    void readNormalizer(const nlohmann::json& step, int depth);
    void readMetaspace(const nlohmann::json& step);
    void readPreTokenizer(const nlohmann::json& step, int depth);
    void readAdded(const nlohmann::json& added);
    void readVocabulary(const nlohmann::json& model);
    void readMerges(const nlohmann::json& merges);
    void require(bool supported, const std::string& feature) const;
    void appendText(std::string_view text, AddedSpace addedSpace, Ids& ids) const;
    void appendPart(std::string_view part, AddedSpace addedSpace, Ids& ids) const;
    Ids symbolsOf(const std::string& word) const;

    std::filesystem::path file_;
    bool composes_ = false;    ///< Text is brought to NFC.
    bool marksSpaces_ = false; ///< Spaces become U+2581.
    AddedSpace addedSpace_ = AddedSpace::Never;
    PreTokenizer preTokenizer_;
    bool byteLevel_ = false;
    std::array<std::optional<TokenId>, 256> byteIds_;
    std::unordered_map<std::string, TokenId> ids_; ///< By spelling.
    Merges merges_;
    std::unordered_map<TokenId, std::string> bytes_;
    std::size_t size_ = 0;
    AddedTokens controls_;
    AddedTokens words_; ///< Added tokens that are recognised in any text.
};

} // namespace cebag
