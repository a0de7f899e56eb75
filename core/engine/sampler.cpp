#include "core/engine/sampler.h"

#include <algorithm>
#include <span>

namespace cebag::engine {

TokenId Sampler::pick(const at::Tensor& logits, TokenId likeliest) {
    if (sampling_.temperature == 0) {
        return likeliest;
    }
    const std::int64_t vocabulary = logits.size(0);
    const auto [best, ids] = logits.topk(
        sampling_.topK > 0 ? std::min<std::int64_t>(sampling_.topK, vocabulary) : vocabulary);
    const at::Tensor running =
        best.sub(best[0]).to(at::kCPU, at::kDouble).div(sampling_.temperature).softmax(0).cumsum(0);
    const std::span mass(running.const_data_ptr<double>(), running.numel());

    const auto last = std::lower_bound(mass.begin(), mass.end() - 1, sampling_.topP);
    // The standard distributions differ between libraries; 53 bits of the generator do not.
    const double draw = static_cast<double>(random_() >> 11U) * 0x1p-53 * *last;
    return ids[std::upper_bound(mass.begin(), last, draw) - mass.begin()].item<TokenId>();
}

} // namespace cebag::engine
