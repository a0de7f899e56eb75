#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <variant>
#include <vector>

/// A network as data. A model family fills these from a checkpoint's configuration, and the
/// engine builds its one decoder and one vision tower from them.
namespace cebag {

enum class Activation { None, Silu, Gelu, GeluTanh, QuickGelu };

/// What may differ from one text layer to the next.
struct LayerSpec {
    double ropeTheta = 10'000;
    double ropeScale = 1; ///< Divides the frequencies.
    int window = 0;       ///< How many positions a token sees, its own included; 0 for all.

    bool operator==(const LayerSpec&) const = default;
};

/// A decoder with Llama's tensor names under `prefix`. The defaults of the switches are Llama's.
struct TextSpec {
    std::string prefix;
    std::string head;  ///< The output matrix's tensor.
    bool tied = false; ///< The embedding table stands in for a head that the checkpoint lacks.
    int vocabulary = 0;
    int context = 0;
    int width = 0;
    int feedForward = 0;
    int heads = 0;
    int keyValueHeads = 0;
    int headSize = 0;
    std::vector<LayerSpec> layers;
    Activation activation = Activation::Silu;
    double normEpsilon = 1e-6;
    double normOffset = 0;                ///< Added to each norm's weight.
    double embeddingScale = 1;            ///< Not applied to image features.
    std::optional<double> attentionScale; ///< Replaces 1 / sqrt(headSize).
    double branchScale = 1;               ///< Of what each layer adds to the stream.
    double logitDivisor = 1;
    int experts = 0; ///< Each as wide as `feedForward`; 0 for a dense model.
    int expertsChosen = 0;
    bool queryKeyValueBias = false;
    bool queryKeyNorms = false; ///< Norm each head's query and key before RoPE.
    bool outputNorms = false;   ///< Norm each branch's output as well as its input.
    bool twoWayImages = false;  ///< The tokens of one view all see each other.
};

/// The steps from the tower's grid of patches to the rows that enter the decoder.
namespace projector {
/// Joins each block of patches into one row, ordered by row, column and feature.
struct Shuffle {
    int block = 1;
};
struct Average {
    int block = 1;
};
struct RmsNorm {
    std::string weight;
    double epsilon = 1e-6;
    double offset = 0;
};
/// Maps to the decoder's width.
struct Project {
    std::string weight;
    std::string bias;        ///< Empty for none.
    bool transposed = false; ///< Stored as [in, out].
    Activation activation = Activation::None;
};
using Step = std::variant<Shuffle, Average, RmsNorm, Project>;
} // namespace projector

/// A vision transformer with SigLIP's and CLIP's tensor names under `prefix`.
struct VisionSpec {
    std::string prefix;
    int imageSize = 0;
    int patchSize = 0;
    int width = 0;
    int feedForward = 0;
    int heads = 0;
    int layers = 0; ///< How many to run, which may be fewer than the checkpoint has.
    Activation activation = Activation::GeluTanh;
    double normEpsilon = 1e-6;
    bool patchBias = true;
    bool classToken = false; ///< Joins the patches on the way in and is dropped on the way out.
    std::string firstNorm;   ///< The name of a norm before the layers; empty for none.
    std::string finalNorm;
    std::array<float, 3> mean{}; ///< Of pixel values scaled to 0..1.
    std::array<float, 3> deviation{};
    std::vector<projector::Step> projector;
};

/// Another spelling of the start of tensors' names.
struct Rename {
    std::string from;
    std::string to;
};

struct ModelSpec {
    TextSpec text;
    std::optional<VisionSpec> vision;
    /// Parts of the names of tensors that such checkpoints ship but do not use. Any other tensor
    /// left over means that the checkpoint is not what its configuration says.
    std::vector<std::string> unusedTensors;
    std::vector<Rename> renames; ///< Applied in order, to the checkpoint and to an adapter.
    /// The keys and values of the sequences under way stay within this many bytes; 0 for no bound.
    /// It decides the shape of batches, and so is part of the numerics.
    std::size_t batchBytes = 0;
};

} // namespace cebag
