#pragma once

#include "core/domain/decoding.h"

#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include <string>

namespace cebag {

/// Tokens that are found in text whole, before any merging.
class AddedTokens {
public:
    struct Token {
        TokenId id = 0;
        std::size_t length = 0;
        bool eatsSpaceBefore = false;
        bool eatsSpaceAfter = false;

        /// What it leaves of the text on either side.
        std::string_view before(std::string_view text) const {
            return eatsSpaceBefore ? text.substr(0, text.find_last_not_of(spaces) + 1) : text;
        }
        std::string_view after(std::string_view text) const {
            return eatsSpaceAfter
                       ? text.substr(std::min(text.find_first_not_of(spaces), text.size()))
                       : text;
        }
    };

    void add(const std::string& text, Token token) {
        token.length = text.size();
        tokens_[text] = token;
        lengths_.insert(text.size());
    }

    /// The longest with which the text starts; null if there is none.
    const Token* atStartOf(std::string_view text) const {
        for (const std::size_t length : lengths_) {
            if (const Token* token = find(text.substr(0, length))) {
                return token;
            }
        }
        return nullptr;
    }

    const Token* find(std::string_view text) const {
        const auto found = tokens_.find(text);
        return found == tokens_.end() ? nullptr : &found->second;
    }

private:
    static constexpr const char* spaces = " \t\n\v\f\r";

    std::map<std::string, Token, std::less<>> tokens_;
    std::set<std::size_t, std::greater<>> lengths_;
};

} // namespace cebag
