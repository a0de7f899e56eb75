#pragma once

#include "core/domain/decoding.h"

#include <filesystem>
#include <string>
#include <unordered_map>

namespace cebag {

/// DeBERTa's tokenizer, with the vocabulary of a tokenizer.json or spm.model. Like transformers, it
/// prepares text by NFC and ignores the file's own character map. Text that spells a control token
/// stays text.
class UnigramTokenizer {
public:
    explicit UnigramTokenizer(const std::filesystem::path& folder);

    /// [CLS] first [SEP] second [SEP].
    Ids encodePair(std::string_view first, std::string_view second) const;

private:
    struct Piece {
        TokenId id = 0;
        double score = 0; ///< Its log-probability.
    };

    void read(const std::filesystem::path& file);
    void appendWord(std::string_view word, Ids& ids) const;

    std::unordered_map<std::string, Piece> pieces_;
    std::size_t longest_ = 0; ///< The most bytes in a piece.
    Piece unknown_;
    TokenId start_ = 0;
    TokenId separator_ = 0;
};

} // namespace cebag
