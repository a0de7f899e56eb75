#include "core/engine/prefixes.h"

#include "core/engine/costs.h"
#include "core/engine/reductions.h"

#include <ATen/ops/zeros.h>

#include <algorithm>

namespace cebag::engine {

std::vector<std::size_t> splitsOf(const Prompt& prompt, std::size_t tokensPerView) {
    std::vector<std::size_t> splits;
    const auto split = [&](std::size_t at) {
        if (at > (splits.empty() ? 0 : splits.back())) {
            splits.push_back(at);
        }
    };
    // The text before the first image is the same for every image.
    if (!prompt.views.empty()) {
        split(std::min(prompt.views.front().position, prompt.shared));
    }
    split(prompt.shared);
    if (prompt.repeated && (prompt.views.empty() ||
                            prompt.views.back().position + tokensPerView < prompt.ids.size())) {
        split(prompt.ids.size() - 1);
    }
    return splits;
}

Ids idsToEmbed(const Prompt& prompt, std::size_t tokensPerView) {
    Ids ids = prompt.ids;
    for (const PlacedView& view : prompt.views) {
        std::ranges::fill(std::span(ids).subspan(view.position, tokensPerView), 0);
    }
    return ids;
}

at::Tensor viewSumOf(const Step& step) {
    at::Tensor sum;
    for (const Step::View& view : step.views) {
        const at::Tensor own = view.features.sum(0, false, at::kFloat);
        sum = sum.defined() ? sum.add(own) : own;
    }
    return sum;
}

Prefixes::Prefixes(TextModel& text, std::optional<VisionTower> vision)
    : text_(&text),
      vision_(std::move(vision)),
      views_(viewBudget, mostKept),
      parts_(prefixBudget, mostKept),
      lenses_(viewBudget, mostKept) {}

std::size_t Prefixes::tokensPerView() const {
    return vision_ ? static_cast<std::size_t>(vision_->tokensPerView()) : 0;
}

void Prefixes::clear() {
    views_.clear();
    parts_.clear();
}

at::Tensor Prefixes::features(const PlacedView& view, const std::stop_token& stop) {
    if (std::optional<at::Tensor> kept = views_.find({view.pixels})) {
        return *kept;
    }
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): views without vision were refused
    at::Tensor encoded = vision_->encode(*view.pixels, stop);
    ++viewsEncoded_;
    views_.add({view.pixels}, encoded, encoded.nbytes() + view.pixels->pixels.size());
    return encoded;
}

Step Prefixes::stepOver(const Prompt& prompt, std::size_t begin, std::size_t end,
                        const std::stop_token& stop) {
    const Ids whole = idsToEmbed(prompt, tokensPerView());
    const auto ids = std::span(whole).subspan(begin, end - begin);
    Step step{.ids = {ids.begin(), ids.end()}};
    for (const PlacedView& view : prompt.views) {
        if (view.position >= begin && view.position < end) {
            step.views.push_back(
                {static_cast<std::int64_t>(view.position - begin), features(view, stop)});
        }
    }
    return step;
}

History Prefixes::historyOf(const Prompt& prompt, const std::stop_token& stop) {
    History history;
    Key key;
    std::size_t pixelBytes = 0;
    auto view = prompt.views.begin();
    for (const std::size_t end : splitsOf(prompt, tokensPerView())) {
        const std::size_t begin = key.ids.size();
        key.splits.push_back(end);
        key.ids.assign(prompt.ids.begin(), prompt.ids.begin() + static_cast<std::ptrdiff_t>(end));
        for (; view != prompt.views.end() && view->position < end; ++view) {
            key.views.emplace_back(view->position, ViewKey{view->pixels});
            pixelBytes += view->pixels->pixels.size();
        }
        std::shared_ptr<const KeyValues> part = parts_.find(key).value_or(nullptr);
        if (!part) {
            Step step = stepOver(prompt, begin, end, stop);
            step.history = &history;
            history.tail = text_->allocate(std::ssize(step.ids));
            text_->forward({&step, 1}, stop);
            history.tail.viewSum = viewSumOf(step);
            part = std::make_shared<const KeyValues>(std::exchange(history.tail, {}));
            parts_.add(key, part, part->storage.nbytes() + pixelBytes);
        }
        history.prefix.push_back(std::move(part));
    }
    return history;
}

std::shared_ptr<const std::vector<float>> Prefixes::lensOf(const Prompt& prompt, std::size_t layer,
                                                           const std::stop_token& stop) {
    if (prompt.views.empty() || layer > text_->spec().layers.size()) {
        throw Error("This way of decoding weighs tokens by what the model sees in an image.",
                    "Ask about an image, with the model that it was calibrated for.");
    }
    const std::size_t end = prompt.views.back().position + tokensPerView();
    Key key{.ids = {prompt.ids.begin(), prompt.ids.begin() + static_cast<std::ptrdiff_t>(end)}};
    std::size_t bytes = 0;
    for (const PlacedView& view : prompt.views) {
        key.views.emplace_back(view.position, ViewKey{view.pixels});
        bytes += view.pixels->pixels.size();
    }
    if (auto kept = lenses_.find({layer, key})) {
        return *kept;
    }
    History history{.tail = text_->allocate(static_cast<std::int64_t>(end))};
    Step step = stepOver(prompt, 0, end, stop);
    step.history = &history;
    step.outputs = std::ssize(step.ids);
    const at::Tensor states =
        text_->forward({&step, 1}, stop, {layer - 1, layer}).layers.back().states;
    at::Tensor sum = at::zeros({text_->spec().vocabulary}, states.options());
    for (const Step::View& view : step.views) {
        for (const at::Tensor& rows :
             states.narrow(0, view.first, view.features.size(0)).split(logitRows)) {
            throwIfStopped(stop);
            sum.add_(reciprocalRanksOf(text_->logits(rows)));
        }
    }
    sum = sum.div_(static_cast<double>(step.views.size() * tokensPerView())).cpu();
    const auto* const first = sum.const_data_ptr<float>();
    const auto lens = std::make_shared<const std::vector<float>>(first, first + sum.numel());
    lenses_.add({layer, key}, lens, bytes + sum.nbytes());
    return lens;
}

} // namespace cebag::engine
