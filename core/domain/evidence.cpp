#include "core/domain/evidence.h"

#include <algorithm>
#include <ranges>

namespace cebag {

std::span<const AnswerToken> afterThoughts(std::span<const AnswerToken> tokens) {
    const auto last = std::ranges::find_if(tokens | std::views::reverse, &AnswerToken::isThought);
    return {last.base(), tokens.end()};
}

std::vector<TextSpan> tokenSpansOf(const Evidence& evidence) {
    std::string written;
    std::vector<TextSpan> spans;
    for (const AnswerToken& token : afterThoughts(evidence.tokens)) {
        const std::size_t start = written.size();
        written += token.stop ? "" : token.text;
        spans.push_back({start, written.size()});
    }
    const std::size_t lead = written.find(evidence.answer);
    const auto placed = [&](std::size_t at) {
        return std::min(at - std::min(at, lead), evidence.answer.size());
    };
    for (std::size_t i = spans.size(); i-- > 0;) {
        const bool partial = spans[i].size() == 0 && i + 1 < spans.size();
        spans[i] = partial ? spans[i + 1] : TextSpan{placed(spans[i].start), placed(spans[i].end)};
    }
    return spans;
}

std::vector<WordMark> doubtfulStretchesOf(std::span<const WordMark> words) {
    std::vector<WordMark> stretches;
    for (bool open = false; const WordMark& word : words) {
        if (word.mark > 0 && open) {
            stretches.back().span.end = word.span.end;
            stretches.back().mark = std::max(stretches.back().mark, word.mark);
        } else if (word.mark > 0) {
            stretches.push_back(word);
        }
        open = word.mark > 0;
    }
    return stretches;
}

std::vector<float> tokenMarksOf(const Evidence& evidence, std::span<const WordMark> words) {
    std::vector<float> marks;
    for (const TextSpan& token : tokenSpansOf(evidence)) {
        const auto word = std::ranges::find_if(
            words, [&](const WordMark& each) { return each.span.overlaps(token); });
        marks.push_back(word == words.end() ? std::numeric_limits<float>::quiet_NaN() : word->mark);
    }
    return marks;
}

} // namespace cebag
