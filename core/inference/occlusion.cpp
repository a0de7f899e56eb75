#include "core/inference/occlusion.h"

namespace cebag {

Occlusion::Occlusion(Model& model, const Images& images, std::size_t image, Protocol protocol)
    : model_(&model), protocol_(std::move(protocol)), image_(image) {
    if (image >= images.size()) {
        throw Error("This case has no image in which to hide a region.", "Ask about an image.");
    }
    views_ = model.viewsOf(images, protocol_);
    pixels_ = shownOf(*images[image], model.info().recipe, protocol_);
}

std::vector<Evidence> Occlusion::score(std::span<const Asked> answers,
                                       const std::optional<Region>& hidden,
                                       const std::stop_token& stop) {
    std::vector<Views> views = views_;
    if (hidden) {
        views[image_] = viewsOf(blanked(pixels_, *hidden), model_->info().recipe, protocol_.tiles);
    }
    std::vector<Posed> queries;
    for (const auto& [question, answer] : answers) {
        if (answer.tokens.empty()) {
            throw Error("The answer has no tokens to score again.", "Ask the question first.");
        }
        queries.emplace_back(views, question).tokens = idsOf(answer);
    }
    std::vector<Evidence> scored;
    for (Result<Evidence>& result : model_->answer(queries, protocol_, {}, stop)) {
        scored.push_back(std::move(result).value());
    }
    return scored;
}

double fallOf(const Evidence& whole, const Evidence& hidden, std::optional<std::size_t> token) {
    double fall = 0;
    for (std::size_t i = 0; i < whole.tokens.size(); ++i) {
        if (token ? i == *token : whole.tokens[i].scored) {
            fall += whole.tokens[i].logp - hidden.tokens.at(i).logp;
        }
    }
    return fall;
}

} // namespace cebag
