#include "core/engine/sampler.h"

#include <algorithm>
#include <span>

namespace cebag::engine {

TokenId Sampler::pick(const at::Tensor& logits, const Odds& odds, std::span<const float> lens) {
    if (!generate_->guide) {
        return generate_->sampling.temperature == 0 ? odds.likeliest : draw(logits);
    }
    const auto [best, ids] =
        logits.cpu().topk(std::min<std::int64_t>(Guide::choices, logits.size(0)));
    std::vector<Token> likeliest(static_cast<std::size_t>(best.size(0)));
    for (std::size_t i = 0; i < likeliest.size(); ++i) {
        likeliest[i] = {static_cast<TokenId>(ids.const_data_ptr<std::int64_t>()[i]),
                        best.const_data_ptr<float>()[i] - odds.logSum, odds.entropy};
    }
    const std::vector<Token> preferred = generate_->guide->prefer(likeliest, lens);
    const TokenId first = preferred.at(0).id;
    others_.assign(preferred.rbegin(), preferred.rend() - 1);
    // A stop token is never read, so nothing could doubt it.
    std::erase_if(others_, [this](const Token& token) {
        return std::ranges::count(generate_->stopIds, token.id) > 0;
    });
    return first;
}

Token Sampler::retry() {
    const Token next = others_.back();
    others_.pop_back();
    return next;
}

TokenId Sampler::draw(const at::Tensor& logits) {
    const Sampling& sampling = generate_->sampling;
    const std::int64_t vocabulary = logits.size(0);
    const auto [best, ids] = logits.topk(
        sampling.topK > 0 ? std::min<std::int64_t>(sampling.topK, vocabulary) : vocabulary);
    const at::Tensor running =
        best.sub(best[0]).to(at::kCPU, at::kDouble).div(sampling.temperature).softmax(0).cumsum(0);
    const std::span mass(running.const_data_ptr<double>(), running.numel());

    const auto last = std::lower_bound(mass.begin(), mass.end() - 1, sampling.topP);
    // The standard distributions differ between libraries; 53 bits of the generator do not.
    const double drawn = static_cast<double>(random_() >> 11U) * 0x1p-53 * *last;
    return ids[std::upper_bound(mass.begin(), last, drawn) - mass.begin()].item<TokenId>();
}

} // namespace cebag::engine
