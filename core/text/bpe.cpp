#include "core/text/bpe.h"

#include <numeric>
#include <queue>

namespace cebag {

namespace {

constexpr TokenId absorbed = -1;

std::uint64_t keyOf(TokenId left, TokenId right) {
    return (std::uint64_t{static_cast<std::uint32_t>(left)} << 32U) |
           static_cast<std::uint32_t>(right);
}

} // namespace

void Merges::add(TokenId left, TokenId right, TokenId merged) {
    rules_.try_emplace(keyOf(left, right), Rule{rules_.size(), merged});
}

Ids Merges::apply(Ids symbols) const {
    // A linked list over the symbols. An index of `count` or more is past either end.
    const std::size_t count = symbols.size();
    std::vector<std::size_t> next(count);
    std::vector<std::size_t> previous(count);
    std::iota(next.begin(), next.end(), std::size_t{1});
    std::iota(previous.begin(), previous.end(), ~std::size_t{0});

    const auto ruleAt = [&](std::size_t left) -> const Rule* {
        if (left >= count || next[left] >= count) {
            return nullptr;
        }
        const auto found = rules_.find(keyOf(symbols[left], symbols[next[left]]));
        return found == rules_.end() ? nullptr : &found->second;
    };
    using Candidate = std::pair<std::size_t, std::size_t>; // Rank, then position.
    std::priority_queue<Candidate, std::vector<Candidate>, std::greater<>> candidates;
    const auto offer = [&](std::size_t left) {
        if (const Rule* rule = ruleAt(left)) {
            candidates.emplace(rule->rank, left);
        }
    };

    for (std::size_t left = 0; left < count; ++left) {
        offer(left);
    }
    while (!candidates.empty()) {
        const auto [rank, left] = candidates.top();
        candidates.pop();
        const Rule* rule = ruleAt(left);
        if (!rule || rule->rank != rank) {
            continue; // One of the pair has been merged with something else since.
        }
        symbols[left] = rule->merged;
        symbols[next[left]] = absorbed;
        next[left] = next[next[left]];
        if (next[left] < count) {
            previous[next[left]] = left;
        }
        offer(previous[left]);
        offer(left);
    }
    std::erase(symbols, absorbed);
    return symbols;
}

} // namespace cebag
