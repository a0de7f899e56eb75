#pragma once

#include "core/domain/decoding.h"

#include <cstdint>
#include <unordered_map>

namespace cebag {

/// The merge rules of byte-pair encoding.
class Merges {
public:
    /// Rules added earlier apply first.
    void add(TokenId left, TokenId right, TokenId merged);

    /// Merges the symbols of one word until no rule applies, in O(n log n).
    Ids apply(Ids symbols) const;

private:
    struct Rule {
        std::size_t rank = 0;
        TokenId merged = 0;
    };

    std::unordered_map<std::uint64_t, Rule> rules_;
};

} // namespace cebag
