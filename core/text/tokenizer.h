#pragma once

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

/// A byte-level BPE tokenizer, as a tokenizer.json describes it. Any other kind is refused by name.
class Tokenizer {
public:
    /// Part of a prompt. Control tokens are recognised only in markup, so a question that spells
    /// one stays text. Otherwise neighbouring pieces are tokenised as one string.
    struct Piece {
        std::string text;
        bool markup = false;
    };

    explicit Tokenizer(std::filesystem::path file);

    /// Adds no token of its own: a start token is part of the turn format.
    Ids encode(std::span<const Piece> pieces) const;

    /// Throws an Error if there is no such control token.
    TokenId controlId(const std::string& token) const;

    /// What a token stands for, which may be part of a character. Empty for an unassigned id.
    std::string bytesOf(TokenId id) const;

private:
    void readPipeline(const nlohmann::json& description);
    void readPreTokenizer(const nlohmann::json& step, int depth);
    void readModel(const nlohmann::json& model);
    void readControls(const nlohmann::json& added);
    void require(bool supported, const std::string& feature) const;
    void appendText(const std::string& text, Ids& ids) const;

    std::filesystem::path file_;
    PreTokenizer preTokenizer_;
    bool byteLevel_ = false;
    std::array<std::optional<TokenId>, 256> byteIds_;
    Merges merges_;
    std::unordered_map<TokenId, std::string> bytes_;
    std::vector<std::pair<std::string, TokenId>> controls_; ///< Longest first.
};

} // namespace cebag
