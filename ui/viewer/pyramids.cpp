#include "ui/viewer/pyramids.h"

#include "ui/session/background.h"

#include <algorithm>
#include <span>

namespace cebag::ui {

namespace {

constexpr std::size_t budget = 400'000'000;
/// Beside the image that the user is waiting for.
constexpr std::size_t decodersAhead = 1;

std::size_t bytesOf(const Pyramid& pyramid, std::size_t wanted) {
    std::size_t bytes = 0;
    for (const auto& level : pyramid) {
        bytes += std::visit([](const auto& samples) { return std::span(samples).size_bytes(); },
                            level->samples);
    }
    // Small images must not pile up either: a series gets room for all of its own, within reason,
    // and stepping through single images keeps only the last few.
    return std::max(bytes, budget / std::clamp<std::size_t>(4 * wanted, 16, 1000));
}

} // namespace

Pyramid pyramidOf(std::shared_ptr<const Image> image) {
    Pyramid pyramid{std::move(image)};
    for (int side = std::max(pyramid.front()->width, pyramid.front()->height); side > 600;
         side /= 2) {
        pyramid.push_back(std::make_shared<const Image>(shrunk(*pyramid.back(), side / 2)));
    }
    return pyramid;
}

Pyramids::Pyramids(std::shared_ptr<ImageCache> images) : images_(std::move(images)), kept_(budget) {
    pool_.setMaxThreadCount(decodersAhead + 2);
}

Pyramid Pyramids::find(const Source& source) {
    return kept_.find(source).value_or(Pyramid());
}

void Pyramids::want(Sources sources) {
    wanted_ = std::move(sources);
    next_ = 0;
    wantedBytes_ = 0;
    decodeNext();
}

void Pyramids::decodeNext() {
    // Half the budget, so that reading ahead never pushes out what it has just read.
    for (; next_ < wanted_.size() && wantedBytes_ < budget / 2; ++next_) {
        const Source source = wanted_[next_];
        if (const Pyramid ready = find(source); !ready.empty()) {
            wantedBytes_ += bytesOf(ready, wanted_.size());
            continue;
        }
        if (std::ranges::count(decoding_, source) > 0) {
            continue;
        }
        if (decoding_.size() >= decodersAhead + (next_ == 0 ? 2 : 0)) {
            return;
        }
        decoding_.push_back(source);
        const auto keep = [this, source](const Result<Pyramid>& pyramid) {
            std::erase(decoding_, source);
            if (pyramid.ok()) {
                const std::size_t bytes = bytesOf(pyramid.value(), wanted_.size());
                kept_.add(source, pyramid.value(), bytes);
                wantedBytes_ += bytes;
            }
            Q_EMIT decoded(source, pyramid);
            decodeNext();
        };
        inBackground(
            this, [images = images_, source] { return pyramidOf(images->get(source)); }, keep,
            &pool_);
    }
}

} // namespace cebag::ui
