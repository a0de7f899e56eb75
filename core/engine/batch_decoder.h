#pragma once

#include "core/domain/decoding.h"
#include "core/domain/recent.h"
#include "core/engine/text_model.h"
#include "core/engine/vision_tower.h"

#include <memory>
#include <optional>
#include <vector>

namespace cebag::engine {

/// Takes sequences through the text model in lockstep, and keeps the views and the shared
/// prefixes that it has computed.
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

    void check(const Sequence& sequence) const;
    at::Tensor features(const PlacedView& view, const std::stop_token& stop);
    Step stepOver(const Prompt& prompt, std::size_t begin, std::size_t end,
                  const std::stop_token& stop);
    std::shared_ptr<const KeyValues> prefix(const Prompt& prompt, const std::stop_token& stop);
    Step start(Running& running, const std::stop_token& stop);
    void advance(std::vector<Running*>& batch, std::vector<Step>& steps, const OnToken& onToken,
                 const std::stop_token& stop);
    at::Tensor forward(std::span<const Step> steps, const std::stop_token& stop);

    TextModel text_;
    std::optional<VisionTower> vision_;
    Recent<ViewKey, at::Tensor> views_;
    Recent<PrefixKey, std::shared_ptr<const KeyValues>> prefixes_;
    WorkDone workDone_;
};

} // namespace cebag::engine
