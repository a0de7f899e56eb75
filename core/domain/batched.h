#pragma once

#include "core/domain/services.h"

#include <map>
#include <set>

namespace cebag {

/// What a helper has said of each input, so that it is asked about many at once and none twice.
template <typename Input, typename Output,
          std::vector<Result<Output>> (Services::*Ask)(std::span<const Input>,
                                                       const std::stop_token&)>
class Batched {
public:
    void want(const Input& input) {
        if (!known_.contains(input)) {
            wanted_.insert(input);
        }
    }

    void fetch(Services& services, const std::stop_token& stop) {
        const std::vector<Input> inputs(wanted_.begin(), wanted_.end());
        wanted_.clear();
        auto input = inputs.begin();
        for (Result<Output>& output : (services.*Ask)(inputs, stop)) {
            known_.emplace(*input++, std::move(output));
        }
    }

    const Result<Output>& operator[](const Input& input) const { return known_.at(input); }

private:
    std::set<Input> wanted_;
    std::map<Input, Result<Output>> known_;
};

using Embeddings = Batched<std::string, Embedding, &Services::embed>;
using Entailments = Batched<TextPair, Entailment, &Services::entail>;

} // namespace cebag
