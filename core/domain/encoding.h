#pragma once

#include "core/domain/decoding.h"

#include <string>

namespace cebag {

struct EncoderSpec {
    enum class Kind {
        /// A classifier with DeBERTa-v2's tensor names, which v3 shares. Its attention adds two
        /// terms for the distance between tokens, and it has no absolute positions.
        Deberta,
        /// A sentence model, which has no classes, buckets or convolution.
        Bert,
    };

    Kind kind = Kind::Deberta;
    int vocabulary = 0;
    int context = 0;
    int width = 0;
    int feedForward = 0;
    int heads = 0;
    int layers = 0;
    int classes = 0;
    double normEpsilon = 1e-7;
    /// How many distances are told apart in each direction. The first half of them are exact, and
    /// the rest reach `farthest` in logarithmic steps.
    int buckets = 0;
    int farthest = 0;
    int convolution = 0; ///< The odd size of a kernel beside the first layer; 0 for none.
    std::vector<std::string> unusedTensors; ///< As in ModelSpec.
};

/// A classifier's logits, or a sentence's embedding.
using Encoded = std::vector<float>;

/// A loaded model of whole token sequences. Use it only from the thread that made it.
class Encoder {
public:
    virtual ~Encoder() = default;

    /// The bits of each result depend on the set of inputs alone, not on their order or on earlier
    /// calls, and repeats cost nothing. An input that is too long or meets a non-finite value fails
    /// alone. Throws Cancelled within a layer's time of a stop request, and stays usable.
    virtual std::vector<Result<Encoded>> run(std::span<const Ids> inputs,
                                             const std::stop_token& stop) = 0;
};

} // namespace cebag
