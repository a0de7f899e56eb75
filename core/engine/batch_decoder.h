#pragma once

#include "core/domain/decoding.h"
#include "core/domain/recent.h"
#include "core/engine/costs.h"
#include "core/engine/text_model.h"
#include "core/engine/vision_tower.h"

#include <limits>
#include <memory>
#include <optional>
#include <vector>

namespace cebag::engine {

/// Takes sequences through the text model in lockstep, and keeps the views and the shared
/// prefixes that it has computed. When a device runs out of memory it takes fewer at a time.
class BatchDecoder : public Decoder {
public:
    BatchDecoder(const ModelSpec& spec, Checkpoint& checkpoint, const Placement& placement);

    std::vector<Result<Pass>> run(std::span<const Sequence> sequences, const OnToken& onToken,
                                  std::stop_token stop) override;
    std::size_t tokensPerView() const override;
    WorkDone workDone() const override { return workDone_; }

private:
    struct Running;

    /// Compares by pixels, so that an image opened twice is still encoded once.
    struct ViewKey {
        std::shared_ptr<const Bitmap> pixels;

        bool operator==(const ViewKey& other) const {
            return pixels == other.pixels || *pixels == *other.pixels;
        }
    };

    struct PrefixKey {
        Ids ids;
        std::vector<std::pair<std::size_t, ViewKey>> views;

        bool operator==(const PrefixKey&) const = default;
    };

    static PrefixKey keyOf(const Prompt& prompt, std::size_t viewsBefore);
    Ids idsToEmbed(const Prompt& prompt) const;
    void check(const Sequence& sequence) const;
    std::size_t roomOf(const Sequence& sequence) const;
    void keepImagesTogether(std::vector<Running*>& waiting) const;
    std::size_t groupSize(std::span<Running* const> waiting) const;
    void runTogether(std::span<Running* const> group, const OnToken& onToken,
                     const std::stop_token& stop);
    at::Tensor features(const PlacedView& view, const std::stop_token& stop);
    Step stepOver(const Prompt& prompt, std::size_t begin, std::size_t end,
                  const std::stop_token& stop);
    std::shared_ptr<const KeyValues> prefix(const Prompt& prompt, const std::stop_token& stop);
    Step start(Running& running, const std::stop_token& stop);
    void advance(std::vector<Running*>& batch, std::vector<Step>& steps, const OnToken& onToken,
                 const std::stop_token& stop);
    at::Tensor forward(std::span<const Step> steps, const std::stop_token& stop);

    Placement placement_;
    Costs costs_;
    std::size_t batchBytes_;
    static constexpr std::size_t unlimited = std::numeric_limits<std::size_t>::max();
    std::size_t mostTogether_ = unlimited;
    TextModel text_;
    std::optional<VisionTower> vision_;
    Recent<ViewKey, at::Tensor> views_;
    Recent<PrefixKey, std::shared_ptr<const KeyValues>> prefixes_;
    WorkDone workDone_;
};

} // namespace cebag::engine
