#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>
#include <list>
#include <optional>
#include <utility>

namespace cebag {

/// The most recently used of a few large values, within a budget of bytes. Keys are compared
/// whole, never by hash, so a hit is certain. The newest value stays even if it is over budget.
template <typename Key, typename Value>
class Recent {
public:
    /// A value counts for at least its share of the budget, so that no more than `most` are kept.
    explicit Recent(std::size_t budget, std::size_t most = std::numeric_limits<std::size_t>::max())
        : budget_(budget), least_(budget / most) {}

    std::optional<Value> find(const Key& key) {
        const auto found =
            std::ranges::find_if(entries_, [&](const Entry& entry) { return entry.key == key; });
        if (found == entries_.end()) {
            return std::nullopt;
        }
        entries_.splice(entries_.begin(), entries_, found);
        return found->value;
    }

    void add(Key key, Value value, std::size_t bytes) {
        bytes = std::max(bytes, least_);
        entries_.push_front({std::move(key), std::move(value), bytes});
        bytes_ += bytes;
        while (bytes_ > budget_ && entries_.size() > 1) {
            bytes_ -= entries_.back().bytes;
            entries_.pop_back();
        }
    }

    void clear() {
        entries_.clear();
        bytes_ = 0;
    }

private:
    struct Entry {
        Key key;
        Value value;
        std::size_t bytes;
    };

    std::list<Entry> entries_;
    std::size_t budget_;
    std::size_t least_;
    std::size_t bytes_ = 0;
};

} // namespace cebag
