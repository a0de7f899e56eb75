#include "core/engine/reductions.h"

#include <ATen/ops/arange.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/empty_like.h>
#include <ATen/ops/linalg_cholesky.h>
#include <ATen/ops/linalg_eigvalsh.h>
#include <ATen/ops/stack.h>
#include <ATen/ops/tensor.h>

#include <cmath>

namespace cebag::engine {

namespace {

/// Keeps the logarithm of an attention weight finite.
constexpr double leastShare = 1e-6;

at::Tensor countingFromOne(std::int64_t count, const at::Tensor& like) {
    return at::arange(1, count + 1, like.options());
}

/// Of [..., tokens, width], for each token with those before it: the mean log singular value of
/// their centred Gram matrix. Its leading determinants all follow from one Cholesky factor.
at::Tensor hiddenScoresOf(const at::Tensor& states) {
    const at::Tensor exact = states.to(at::kDouble);
    const at::Tensor centred = exact.sub(exact.mean(-1, true));
    const at::Tensor gram = centred.matmul(centred.mT());
    gram.diagonal(0, -2, -1).add_(1e-3);
    const at::Tensor logs = at::linalg_cholesky(gram).diagonal(0, -2, -1).log().mul_(2);
    return logs.cumsum(-1).div_(countingFromOne(logs.size(-1), logs)).to(at::kFloat);
}

} // namespace

at::Tensor roleRatiosOf(const at::Tensor& attention, std::span<const Role> ofPrompt) {
    std::vector<float> members(static_cast<std::size_t>(attention.size(2)) * 4);
    for (std::size_t at = 0; at < members.size() / 4; ++at) {
        members[4 * at +
                static_cast<std::size_t>(at < ofPrompt.size() ? ofPrompt[at] : Role::Own)] = 1;
    }
    const std::vector<at::Tensor> logs =
        attention.matmul(at::tensor(at::ArrayRef(members)).view({-1, 4}).to(attention.device()))
            .add_(leastShare)
            .log_()
            .unbind(2);
    const at::Tensor& system = logs[0];
    const at::Tensor& evidence = logs[1];
    const at::Tensor& user = logs[2];
    const at::Tensor& own = logs[3];
    return at::stack({system.add(evidence).add_(user).div_(3).sub_(own).mul_(std::sqrt(3.0 / 4)),
                      evidence.sub(system.add(user), 0.5).mul_(std::sqrt(2.0 / 3)),
                      system.sub(user).mul_(std::sqrt(0.5))},
                     2)
        .transpose(0, 1)
        .flatten(1);
}

at::Tensor spectrumOf(const at::Tensor& states) {
    const at::Tensor exact = states.to(at::kDouble);
    return at::linalg_eigvalsh(exact.mm(exact.t())).clamp_min_(0).sqrt_().flip(0).unsqueeze(1);
}

at::Tensor routingOf(const Routes& routes, std::int64_t experts, const at::Tensor& states,
                     const at::Tensor& attention) {
    const at::Tensor& weights = routes.weights;
    const std::int64_t tokens = weights.size(0);
    const at::Tensor directions =
        routes.outputs.div(routes.outputs.norm(2, 2, true).clamp_min_(1e-12));
    // The weighted sum of all pairs' cosines is the squared length of the weighted direction.
    const at::Tensor similarity = weights.unsqueeze(1).bmm(directions).square_().sum({1, 2});
    const at::Tensor concentration = weights.new_zeros({tokens, experts})
                                         .scatter_(1, routes.chosen, weights)
                                         .cumsum(0)
                                         .div_(countingFromOne(tokens, weights).unsqueeze(1))
                                         .square_()
                                         .sum(1);
    const at::Tensor ofExperts = hiddenScoresOf(routes.outputs.transpose(0, 1)).t().mul(weights);
    const at::Tensor toItself = attention.slice(2, -tokens).diagonal(0, 1, 2).t();
    return at::cat(
        {at::stack({weights.xlogy(weights).sum(1).neg_(), similarity, concentration.neg().add_(1),
                    concentration.reciprocal(), hiddenScoresOf(states), ofExperts.sum(1)},
                   1),
         toItself.add(leastShare).log_().cumsum(0)},
        1);
}

at::Tensor reciprocalRanksOf(const at::Tensor& logits) {
    const at::Tensor shares = countingFromOne(logits.size(1), logits).reciprocal_();
    return at::empty_like(logits)
        .scatter_(1, logits.argsort(/*stable=*/true, 1, true), shares.expand_as(logits))
        .sum(0);
}

} // namespace cebag::engine
