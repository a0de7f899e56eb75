#include "core/inference/prompts.h"

#include <algorithm>

namespace cebag {

namespace {

using Piece = Tokenizer::Piece;

constexpr TokenId noToken = -1;

Piece markup(std::string text) {
    return {std::move(text), true};
}

} // namespace

Prompts::Prompts(const Tokenizer& tokenizer, TurnFormat format, std::size_t tokensPerView)
    : tokenizer_(&tokenizer),
      format_(std::move(format)),
      tokensPerView_(tokensPerView),
      viewId_(format_.viewToken.empty() ? noToken : tokenizer.controlId(format_.viewToken)),
      stopIds_(format_.stopIds) {
    if (!format_.start.empty()) {
        start_ = {tokenizer.controlId(format_.start)};
    }
    stopIds_.push_back(tokenizer.controlId(format_.endOfAnswer));
}

Ids Prompts::encode(std::span<const Piece> pieces) const {
    Ids ids = start_;
    for (const TokenId id : tokenizer_->encode(pieces, format_.addedSpace)) {
        ids.insert(ids.end(), id == viewId_ ? tokensPerView_ : 1, id);
    }
    return ids;
}

Prompt Prompts::question(const std::string& text, std::span<const Views> images,
                         const Protocol& protocol) const {
    std::string imageMarkup;
    for (const Views& image : images) {
        imageMarkup += format_.image(image.grid);
    }
    const bool imageFirst = (protocol.imageFirst || format_.imageAlwaysFirst) && !images.empty();

    std::vector pieces{markup(format_.opening)};
    if (format_.takesSystem && !protocol.system.empty()) {
        pieces.insert(
            pieces.end(),
            {markup(format_.beforeSystem), {protocol.system}, markup(format_.afterSystem)});
    }
    pieces.push_back(
        markup(imageFirst ? format_.beforeUserImage + imageMarkup : format_.beforeUserText));
    std::string& instruction = pieces.emplace_back(protocol.instruction).text;
    if (format_.trimsText) {
        instruction.erase(0, instruction.find_first_not_of(" \t\r\n"));
    }
    Ids lead = encode(pieces);
    pieces.push_back({text});
    pieces.push_back(markup((imageFirst ? "" : imageMarkup) + format_.afterUser));

    Prompt prompt{encode(pieces)};
    // The lead's last token often merges with the question's first word. Leaving it out always
    // gives all questions on an image one prefix, whatever they start with.
    if (!lead.empty() && lead.back() != viewId_) {
        lead.pop_back();
    }
    prompt.shared =
        static_cast<std::size_t>(std::ranges::mismatch(lead, prompt.ids).in1 - lead.begin());

    auto slot = prompt.ids.begin();
    for (const Views& image : images) {
        for (const auto& square : image.squares) {
            slot = std::find(slot, prompt.ids.end(), viewId_);
            prompt.views.push_back({static_cast<std::size_t>(slot - prompt.ids.begin()), square});
            std::ranges::advance(slot, static_cast<std::ptrdiff_t>(tokensPerView_),
                                 prompt.ids.end());
        }
    }
    return prompt;
}

Ids Prompts::answer(const std::string& text) const {
    return tokenizer_->encode(
        std::vector{markup(format_.beforeAnswer), {text}, markup(format_.endOfAnswer)},
        AddedSpace::Never);
}

} // namespace cebag
