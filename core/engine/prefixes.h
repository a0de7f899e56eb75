#pragma once

#include "core/domain/recent.h"
#include "core/engine/text_model.h"
#include "core/engine/vision_tower.h"

#include <optional>

namespace cebag::engine {

/// Compares by pixels, so that an image opened twice is still encoded once.
struct ViewKey {
    std::shared_ptr<const Bitmap> pixels;

    bool operator==(const ViewKey& other) const {
        return pixels == other.pixels || *pixels == *other.pixels;
    }
};

/// Where the parts of a prompt that are run alone and kept end, in rising order.
std::vector<std::size_t> splitsOf(const Prompt& prompt, std::size_t tokensPerView);

/// The token that stands for a view is replaced by its features, and may have no row in the table.
Ids idsToEmbed(const Prompt& prompt, std::size_t tokensPerView);

/// The sum of the rows of its views' features, in float32; undefined if it has none.
at::Tensor viewSumOf(const Step& step);

/// Computes views and the starts of prompts, each alone, and keeps the latest.
class Prefixes {
public:
    Prefixes(TextModel& text, std::optional<VisionTower> vision);

    std::size_t tokensPerView() const;
    std::size_t viewsEncoded() const { return viewsEncoded_; }

    /// Up to the last split, with no tail.
    History historyOf(const Prompt& prompt, const std::stop_token& stop);
    Step stepOver(const Prompt& prompt, std::size_t begin, std::size_t end,
                  const std::stop_token& stop);
    /// As in Guide. Throws an Error if the prompt has no view.
    std::shared_ptr<const std::vector<float>> lensOf(const Prompt& prompt, std::size_t layer,
                                                     const std::stop_token& stop);
    void clear();

private:
    struct Key {
        std::vector<std::size_t> splits;
        Ids ids;
        std::vector<std::pair<std::size_t, ViewKey>> views;

        bool operator==(const Key&) const = default;
    };

    at::Tensor features(const PlacedView& view, const std::stop_token& stop);

    TextModel* text_;
    std::optional<VisionTower> vision_;
    Recent<ViewKey, at::Tensor> views_;
    Recent<Key, std::shared_ptr<const KeyValues>> parts_;
    Recent<std::pair<std::size_t, Key>, std::shared_ptr<const std::vector<float>>> lenses_;
    std::size_t viewsEncoded_ = 0;
};

} // namespace cebag::engine
