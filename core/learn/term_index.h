#pragma once

#include "core/learn/matrix.h"

#include <nlohmann/json_fwd.hpp>

#include <string_view>
#include <unordered_map>
#include <vector>

namespace cebag::learn {

/// The hashes of a text's terms, rising and without repeats.
using Terms = std::vector<std::uint32_t>;

Terms wordsOf(std::string_view text);
/// Its words, their pairs, and each four bytes in a row, which bring "lung" near to "lungs".
Terms phrasesOf(std::string_view text);

/// Some texts, against which others are held.
class TermIndex {
public:
    TermIndex() = default;
    explicit TermIndex(std::vector<Terms> texts);

    Index size() const { return std::ssize(texts_); }
    /// With each of them, where a rare term counts for more.
    Vector cosines(const Terms& text) const;
    /// For each of them, the share of its terms that the text has.
    Vector covered(const Terms& text) const;

    nlohmann::json toJson() const;
    static TermIndex fromJson(const nlohmann::json& json);

private:
    const std::vector<Index>& holdersOf(std::uint32_t term) const;
    float squaredWeightOf(std::uint32_t term) const;

    std::vector<Terms> texts_;
    std::unordered_map<std::uint32_t, std::vector<Index>> holders_;
    Eigen::ArrayXf lengths_;
    Eigen::ArrayXf counts_;
};

} // namespace cebag::learn
