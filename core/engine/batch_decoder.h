#pragma once

#include "core/engine/batch.h"
#include "core/engine/costs.h"

namespace cebag::engine {

/// Checks sequences and runs them as a Batch. When a device runs out of memory it takes fewer at a
/// time.
class BatchDecoder : public Decoder {
public:
    BatchDecoder(const ModelSpec& spec, Checkpoint& checkpoint, const Placement& placement);

    std::vector<Result<Pass>> run(std::span<const Sequence> sequences, const OnToken& onToken,
                                  std::stop_token stop) override;
    std::size_t tokensPerView() const override { return prefixes_.tokensPerView(); }
    WorkDone workDone() const override;

private:
    /// The most tokens that an answer after this prompt can have. Throws if it cannot be run.
    std::size_t roomAfter(const Prompt& prompt, const Sequence& sequence) const;

    Placement placement_;
    Costs costs_;
    BatchLimits limits_;
    TextModel text_;
    Prefixes prefixes_;
    double contrastSeconds_ = 0;
};

} // namespace cebag::engine
