#include "core/engine/state_pool.h"

#include <ATen/ops/cat.h>
#include <ATen/ops/stack.h>

#include <cstring>

namespace cebag::engine {

void StatePool::addViews(const at::Tensor& sum, std::size_t all) {
    if (sum.defined()) {
        const at::Tensor share = sum.div(static_cast<double>(all));
        image_ = image_.defined() ? image_.add(share) : share;
    }
}

void StatePool::add(const at::Tensor& states) {
    // A view would keep the whole step's states in memory.
    last_ = states.clone();
    first_ = first_.defined() ? first_ : last_;
    sum_ = sum_.defined() ? sum_.add(states) : last_;
    ++count_;
}

std::shared_ptr<const States> StatePool::join(const StatePool& main, const StatePool& contrast,
                                              const std::vector<int>& layers) {
    if (main.count_ == 0 || contrast.count_ == 0) {
        return nullptr;
    }
    // In the order of Pooling.
    const at::Tensor pooled = at::stack({main.first_, main.last_, main.sum_.div(main.count_),
                                         contrast.first_, contrast.sum_.div(contrast.count_)},
                                        1);
    const std::int64_t width = pooled.size(2);
    const at::Tensor numbers =
        at::cat({pooled.flatten(), main.image_.defined() ? main.image_ : pooled.new_zeros({width})})
            .to(at::kBFloat16)
            .cpu();
    auto states = std::make_shared<States>(layers, static_cast<std::size_t>(width));
    states->numbers.resize(static_cast<std::size_t>(numbers.numel()));
    std::memcpy(states->numbers.data(), numbers.const_data_ptr(), numbers.nbytes());
    return states;
}

} // namespace cebag::engine
