#include "core/learn/term_index.h"

#include "core/learn/matrix_blob.h"
#include "core/text/sentences.h"

#include <cmath>

namespace cebag::learn {

namespace {

/// Keeps a text with no terms from dividing by zero.
constexpr float leastLength = 1e-6F;

std::uint32_t hashOf(std::string_view term, std::uint64_t kind) {
    for (const unsigned char byte : term) {
        kind = scrambled(kind + byte);
    }
    return static_cast<std::uint32_t>(kind);
}

Terms distinct(Terms terms) {
    std::ranges::sort(terms);
    terms.erase(std::ranges::unique(terms).begin(), terms.end());
    return terms;
}

} // namespace

Terms wordsOf(std::string_view text) {
    Terms terms;
    for (const std::string& word : foldedWordsOf(text)) {
        terms.push_back(hashOf(word, 1));
    }
    return distinct(std::move(terms));
}

Terms phrasesOf(std::string_view text) {
    constexpr std::size_t run = 4;
    Terms terms;
    std::string before;
    for (const std::string& word : foldedWordsOf(text)) {
        const std::string spaced = ' ' + word + ' ';
        terms.push_back(hashOf(word, 1));
        if (!before.empty()) {
            terms.push_back(hashOf(before + spaced, 1000));
        }
        for (std::size_t first = 0; first + run <= spaced.size(); ++first) {
            terms.push_back(hashOf(std::string_view(spaced).substr(first, run), 2000));
        }
        before = word;
    }
    return distinct(std::move(terms));
}

TermIndex::TermIndex(std::vector<Terms> texts)
    : texts_(std::move(texts)), lengths_(Eigen::ArrayXf::Zero(size())), counts_(size()) {
    for (Index i = 0; const Terms& text : texts_) {
        for (const std::uint32_t term : text) {
            holders_[term].push_back(i);
        }
        counts_[i++] = std::max(1.F, static_cast<float>(text.size()));
    }
    for (Index i = 0; const Terms& text : texts_) {
        for (const std::uint32_t term : text) {
            lengths_[i] += squaredWeightOf(term);
        }
        ++i;
    }
    lengths_ = lengths_.sqrt().max(leastLength);
}

const std::vector<Index>& TermIndex::holdersOf(std::uint32_t term) const {
    static const std::vector<Index> none;
    const auto found = holders_.find(term);
    return found == holders_.end() ? none : found->second;
}

/// Of the smoothed inverse document frequency.
float TermIndex::squaredWeightOf(std::uint32_t term) const {
    const float weight = 1 + std::log(static_cast<float>(1 + texts_.size()) /
                                      static_cast<float>(1 + holdersOf(term).size()));
    return weight * weight;
}

Vector TermIndex::cosines(const Terms& text) const {
    Eigen::ArrayXf products = Eigen::ArrayXf::Zero(size());
    float squaredLength = 0;
    for (const std::uint32_t term : text) {
        const float weight = squaredWeightOf(term);
        squaredLength += weight;
        for (const Index holder : holdersOf(term)) {
            products[holder] += weight;
        }
    }
    return products / lengths_ / std::max(std::sqrt(squaredLength), leastLength);
}

Vector TermIndex::covered(const Terms& text) const {
    Eigen::ArrayXf shared = Eigen::ArrayXf::Zero(size());
    for (const std::uint32_t term : text) {
        for (const Index holder : holdersOf(term)) {
            ++shared[holder];
        }
    }
    return shared / counts_;
}

/// Each text's number of terms, and then those.
nlohmann::json TermIndex::toJson() const {
    Terms all;
    for (const Terms& text : texts_) {
        all.push_back(static_cast<std::uint32_t>(text.size()));
        all.insert(all.end(), text.begin(), text.end());
    }
    return blobOf(std::span<const std::uint32_t>(all));
}

TermIndex TermIndex::fromJson(const nlohmann::json& json) {
    const Terms all = numbersIn<std::uint32_t>(json);
    std::vector<Terms> texts;
    for (std::span rest(all); !rest.empty(); rest = rest.subspan(1 + texts.back().size())) {
        require(rest.front() < rest.size());
        const auto terms = rest.subspan(1, rest.front());
        texts.emplace_back(terms.begin(), terms.end());
    }
    return TermIndex(std::move(texts));
}

} // namespace cebag::learn
