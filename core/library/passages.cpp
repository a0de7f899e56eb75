#include "core/library/passages.h"

#include "core/text/sentences.h"

namespace cebag {

namespace {

/// What must go before a passage that starts within a list, whose lead-in may be "Do not:".
class ListContext {
public:
    /// Call it with each sentence, in order. Gives the words that one would need before it.
    std::string before(std::string_view text, const TextSpan& sentence) {
        const std::string_view words = sentence.in(text);
        const bool startsLine =
            TextSpan{end_, sentence.start}.in(text).find('\n') != std::string_view::npos;
        end_ = sentence.end;
        if (startsLine && words.find_first_of("-*123456789") != 0 && !words.starts_with("•")) {
            leadIn_ = {};
        }
        std::string needed =
            leadIn_.empty() ? "" : std::string(leadIn_) + (startsLine ? "\n" : "\n- ");
        leadIn_ = words.ends_with(':') ? words : leadIn_;
        return needed;
    }

private:
    std::string_view leadIn_;
    std::size_t end_ = 0;
};

} // namespace

std::vector<std::string> passagesIn(std::string_view text) {
    constexpr std::size_t usual = 480;
    constexpr std::size_t longestOverlap = 100;
    const std::string whole = unwrapped(text);
    const std::vector<TextSpan> sentences = sentenceSpansOf(whole, longestSentence);
    ListContext lists;
    std::vector<std::string> contexts;
    contexts.reserve(sentences.size());
    for (const TextSpan& sentence : sentences) {
        contexts.push_back(lists.before(whole, sentence));
    }
    std::vector<std::string> passages;
    for (std::size_t next = 0; next < sentences.size();) {
        const bool overlaps =
            next > 0 && sentences[next].start - sentences[next - 1].start <= longestOverlap;
        const std::size_t first = overlaps ? next - 1 : next;
        TextSpan piece{sentences[first].start, sentences[next].end};
        for (++next; next < sentences.size() && sentences[next].end - piece.start <= usual;
             ++next) {
            piece.end = sentences[next].end;
        }
        passages.push_back(contexts[first] + std::string(piece.in(whole)));
    }
    return passages;
}

} // namespace cebag
