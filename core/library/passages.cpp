#include "core/library/passages.h"

#include "core/text/sentences.h"

namespace cebag {

std::vector<std::string> passagesIn(std::string_view text) {
    constexpr std::size_t usual = 480;
    constexpr std::size_t longestOverlap = 100;
    const std::string whole = unwrapped(text);
    const std::vector<TextSpan> sentences = sentenceSpansOf(whole, longestSentence);
    std::vector<std::string> passages;
    for (std::size_t next = 0; next < sentences.size();) {
        const bool overlaps =
            next > 0 && sentences[next].start - sentences[next - 1].start <= longestOverlap;
        TextSpan piece{sentences[overlaps ? next - 1 : next].start, sentences[next].end};
        while (++next < sentences.size() && sentences[next].end - piece.start <= usual) {
            piece.end = sentences[next].end;
        }
        passages.emplace_back(piece.in(whole));
    }
    return passages;
}

} // namespace cebag
