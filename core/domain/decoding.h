#pragma once

#include "core/domain/bitmap.h"
#include "core/domain/error.h"
#include "core/domain/trace.h"

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <stop_token>
#include <string_view>
#include <variant>
#include <vector>

namespace cebag {

struct States;

using TokenId = std::int32_t;
using Ids = std::vector<TokenId>;

/// A square of the vision tower's input size, whose features replace Decoder::tokensPerView()
/// ids of the prompt, from `position` on.
struct PlacedView {
    std::size_t position = 0;
    std::shared_ptr<const Bitmap> pixels;
};

struct Prompt {
    Ids ids;
    std::vector<PlacedView> views; ///< In order of position.
    /// How many leading ids other prompts are likely to share. They are always run on their own
    /// and then kept, so a cache hit gives the same bits as a miss. The split must leave at least
    /// one id after it and must not fall inside a view.
    std::size_t shared = 0;
    /// Whether other sequences have this very prompt, as draws do. Then the rest is kept too.
    bool repeated = false;
};

/// How the next token is picked. It never changes a reported log-probability.
struct Sampling {
    double temperature = 0; ///< 0 is greedy.
    double topP = 1;
    int topK = 0; ///< 0 keeps every token.
    std::uint64_t seed = 0;

    bool operator==(const Sampling&) const = default;
};

/// Both numbers are in nats, from the raw logits over the whole vocabulary.
struct Token {
    TokenId id = 0;
    float logp = 0;
    float entropy = 0;
    int rank = 0; ///< How many tokens were likelier, if that was asked for.

    bool operator==(const Token&) const = default;
};

/// Picks the tokens in place of Sampling. It never changes a reported log-probability either.
struct Guide {
    static constexpr std::size_t choices = 51;

    /// If not 0, `prefer` also gets a lens: for each token of the vocabulary, its mean reciprocal
    /// rank when the images' states after this layer are put through the head.
    std::size_t lensLayer = 0;
    /// Of the likeliest tokens, the best first, those to try in turn. There must be one.
    std::function<std::vector<Token>(std::span<const Token>, std::span<const float> lens)> prefer;
    Taps taps; ///< Not Tap::Shift.
    /// Whether to take back the last of the tokens so far. It is asked while another is left to
    /// try.
    std::function<bool(const Trace&, std::span<const Token>)> doubts;
};

struct Generate {
    int maxTokens = 0;
    Ids stopIds;
    Sampling sampling;
    std::shared_ptr<const Guide> guide;
};

/// A prompt, and either how to answer it or an answer to score. With no ids to score, only the
/// prompt's views and shared part are computed, which readies them for later sequences.
struct Sequence {
    Prompt prompt;
    std::variant<Generate, Ids> answer;
    /// A second prompt after which the same answer is scored. That costs less than a run of its
    /// own, as it uses the room that long answers leave.
    std::optional<Prompt> contrast;
    /// Whether to pool the hidden states of both passes, which takes a contrast. It changes no
    /// other number.
    bool keepStates = false;
    bool ranks = false; ///< Whether to fill in Token::rank.
    /// With no taps, nothing is recorded. Tap::Shift takes a contrast, and Tap::Routing experts.
    Tracing tracing;
};

enum class StopReason {
    StopToken,  ///< The model ended its answer; the stop token is the last of the pass.
    TokenLimit, ///< Cut at Generate::maxTokens.
    ContextFull,
    Given, ///< The answer was supplied, not generated.
};

/// The name used in JSON and CSV.
std::string_view nameOf(StopReason reason);

struct Pass {
    std::vector<Token> tokens;
    StopReason stop = StopReason::Given;
    std::vector<Token> contrast; ///< The same tokens after the second prompt, if there is one.
    std::shared_ptr<const States> states; ///< If they were asked for.
    Trace trace;                          ///< Of all tokens but the last, which is never read.
};

/// Told of each generated token, with the index of its sequence.
using OnToken = std::function<void(std::size_t, const Token&)>;

/// How much a decoder has computed since it was loaded.
struct WorkDone {
    std::size_t views = 0;      ///< Runs of the vision tower.
    std::size_t positions = 0;  ///< Tokens put through the text layers.
    double contrastSeconds = 0; ///< Of each step, the share of its rows that contrasts had.
};

/// A loaded language model, with or without vision. Use it only from the thread that made it.
class Decoder {
public:
    virtual ~Decoder() = default;

    /// Runs the sequences together. One that is too long or meets a non-finite logit fails alone.
    /// Throws Cancelled within a layer's time of a stop request, or an Error if there is no memory
    /// for even one of them, and stays usable.
    virtual std::vector<Result<Pass>> run(std::span<const Sequence> sequences,
                                          const OnToken& onToken, std::stop_token stop) = 0;

    /// The number of rows that the projector gives for one view; 0 without vision.
    virtual std::size_t tokensPerView() const = 0;

    virtual WorkDone workDone() const = 0;
};

} // namespace cebag
