#pragma once

#include "core/domain/states.h"

#include <ATen/core/Tensor.h>

#include <memory>

namespace cebag::engine {

/// Reduces the tapped states of one pass on their device, a token at a time.
class StatePool {
public:
    /// The sum of some of the prompt's image tokens, of which there are `all`. It may be undefined.
    void addViews(const at::Tensor& sum, std::size_t all);
    /// The [taps, width] states that predict the next token.
    void add(const at::Tensor& states);

    /// Null unless both have had a token.
    static std::shared_ptr<const States> join(const StatePool& main, const StatePool& contrast,
                                              const std::vector<int>& layers);

private:
    at::Tensor image_;
    at::Tensor first_;
    at::Tensor last_;
    at::Tensor sum_;
    double count_ = 0;
};

} // namespace cebag::engine
