#pragma once

#include "core/domain/decoding.h"

#include <filesystem>
#include <string>
#include <unordered_map>

namespace cebag {

/// BERT's tokenizer, from a tokenizer.json. Text that spells a control token stays text.
class WordPieceTokenizer {
public:
    explicit WordPieceTokenizer(const std::filesystem::path& folder);

    /// [CLS] text [SEP], however long.
    Ids encode(std::string_view text) const;

private:
    void read(const std::filesystem::path& file);
    void appendWord(const std::string& word, Ids& ids) const;

    std::unordered_map<std::string, TokenId> pieces_;
    bool lowersCase_ = true;
    bool stripsAccents_ = true;
    TokenId start_ = 0;
    TokenId separator_ = 0;
    TokenId unknown_ = 0;
};

} // namespace cebag
