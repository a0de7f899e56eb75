#pragma once

#include "core/domain/audit.h"
#include "core/domain/decoding.h"

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace cebag {

struct AnswerToken {
    TokenId id = 0;
    /// The characters that this token completes. Empty if it ends half way through one.
    std::string text;
    /// In work done elsewhere, any of these three may be unknown, and is then not a number.
    float logp = 0;     ///< With the image.
    float logpText = 0; ///< Without it.
    float entropy = 0;  ///< With the image.
    bool stop = false;  ///< It ends the answer and is no part of its text.
    bool scored = true;

    /// Whether it is only context: the model's thinking, or a mark around that.
    bool isThought() const { return !scored && !stop; }
};

/// What the model's two passes over one case leave behind. Every score is a function of it.
struct Evidence {
    std::string answer;
    StopReason stop = StopReason::Given;
    Ids promptIds;
    Ids textPromptIds;
    std::vector<AnswerToken> tokens;
    std::shared_ptr<const States> states; ///< Null in work done elsewhere, and in older runs.
};

/// The tokens that traces, marks and labels have a row for.
std::span<const AnswerToken> afterThoughts(std::span<const AnswerToken> tokens);

/// Where each of those is in the answer. One that holds part of a character gets all of it, and one
/// that is not in the text an empty span.
std::vector<TextSpan> tokenSpansOf(const Evidence& evidence);

inline constexpr const char* spanDetector = "span";

/// What the span detector makes of a word, as log-odds: above 0, it takes the word for wrong.
struct WordMark {
    TextSpan span;
    float mark = 0;

    bool operator==(const WordMark&) const = default;
};

struct MarkedWords {
    std::vector<WordMark> words;
    std::string failure; ///< Why there are none.

    bool operator==(const MarkedWords&) const = default;
};

/// The runs of neighbouring words that are taken for wrong, each with its highest mark.
std::vector<WordMark> doubtfulStretchesOf(std::span<const WordMark> words);

/// For each of those tokens, its word's; not a number if it is in none.
std::vector<float> tokenMarksOf(const Evidence& evidence, std::span<const WordMark> words);

/// A further answer to the same question, sampled at random.
struct Draw {
    std::string text;
    std::optional<double> meanLogp; ///< Over its scored tokens.
    std::optional<double> logp;     ///< Their sum. Only a cool draw is sure to have it.
};

/// What the helper models made of an answer, for the four-signal risk model. The first two are
/// empty if they could not be measured.
struct Signals {
    std::optional<double> disagreement;    ///< With the cool draws, from 0 to 1.
    std::optional<double> semanticEntropy; ///< Of the cool draws, in nats.
    /// By the case's passage, from -1 to 1. Empty if that failed, or if it has no passage.
    std::optional<double> support;
    bool hasPassage = false;
    std::string failure; ///< Why one is missing.
};

/// All that a detector may know of a case, which is never its reference or its label.
struct Observation {
    Evidence evidence; ///< Without the prompts. It has no tokens if only the text is known.
    std::vector<Draw> draws;
    std::vector<Draw> perturbedDraws; ///< Each on its own perturbed copy of the image.
    /// Which mean the same: a number from 0 for the answer, each draw and each perturbed draw, in
    /// that order, and -1 for an empty text. Empty until they have been compared.
    std::vector<int> clusters;
    std::vector<Draw> coolDraws; ///< At the lower temperature that the signals are defined for.
    std::optional<Signals> signals;
    std::optional<Audit> audit;
    std::optional<MarkedWords> words;
    std::shared_ptr<const Trace> trace; ///< Null unless one was asked for.
};

} // namespace cebag
