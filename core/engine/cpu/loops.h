#pragma once

#include "core/domain/model_spec.h"

#include <c10/util/BFloat16.h>

#include <cstdint>

/// The arithmetic between matrix products, on one row and one thread at a time. It is written once
/// on libtorch's vectors, and compiled for each instruction set. A value that is not a number
/// always reaches the output.
namespace cebag::engine::cpu {

using Count = std::int64_t;

/// Keys lie in panels of [head size, so many positions], which makes scoring a sum of vectors.
inline constexpr Count panel = 16;
/// How many queries go over the keys together.
inline constexpr Count tileRows = 6;

struct RowNorm {
    const float* weight = nullptr;
    const float* bias = nullptr; ///< If given, the mean is taken off first.
    float epsilon = 0;
};

/// One head's part of a KeyValues.
template <typename T>
struct Stretch {
    T* keys = nullptr;
    T* values = nullptr;
    Count length = 0;
};

/// Queries that share a head of keys, each with the positions that it sees.
template <typename T>
struct Tile {
    struct Row {
        const float* query = nullptr;
        Count from = 0;
        Count to = 0;
        T* output = nullptr;
    };

    const Row* rows = nullptr;
    Count count = 0;
    const Stretch<T>* stretches = nullptr;
    Count size = 0;
    Count paddedSize = 0;
    float scale = 0;
    float* scratch = nullptr; ///< tileRows x (positions + panel + paddedSize).
};

struct Spread {
    float logSum = 0;
    float entropy = 0;
    Count likeliest = 0;
};

/// How the integer sums of a quantised product become its outputs.
struct Columns {
    Count count = 0;
    const std::int32_t* offsets = nullptr; ///< What the inputs' shift by 128 adds to each.
    const float* scales = nullptr;
    const float* bias = nullptr;
    Activation activation = Activation::None;
};

/// How many rows of bytes go over a panel of weights together.
inline constexpr Count byteRows = 5;

/// Rows of unsigned bytes times one panel of seven-bit weights. Each word holds four of either.
struct BytePanel {
    const std::int32_t* left = nullptr;  ///< [rows, words]
    const std::int32_t* right = nullptr; ///< [words, panel]
    Count rows = 0;
    Count words = 0;
    std::int32_t* sums = nullptr;
    Count stride = 0; ///< Of the sums' rows.
};

template <typename T>
struct Loops {
    void (*normalise)(const float* row, Count width, const RowNorm& norm, T* output);
    void (*activate)(T* row, Count width, Activation activation);
    void (*gate)(const T* halves, Count width, Activation activation, T* output);
    void (*scale)(const float* row, Count width, float factor, T* output);
    /// A softmax of the scaled scores, short of the factor that it returns.
    float (*exponentiate)(const float* scores, Count count, float scale, T* shares);
    void (*turn)(float* head, Count half, const float* cosines, const float* sines);
    void (*attend)(const Tile<T>& tile);
    Spread (*spread)(const float* logits, Count count);
    /// Rotates the row by a Hadamard matrix, which spreads the few huge values that transformers
    /// have over many places and changes no product of two rows. Then rounds it to steps of which
    /// the largest takes `limit`, plus 128, and returns the step. `scratch` is as wide as the row.
    float (*quantise)(const T* row, Count width, float limit, float* scratch, std::uint8_t* output);
    void (*dequantise)(const std::int32_t* sums, const Columns& columns, float step, bool add,
                       T* output);
};

struct AllLoops {
    Loops<float> single;
    Loops<c10::BFloat16> half;
    void (*multiplyBytes)(const BytePanel& task);
};

extern const AllLoops loopsDefault;
extern const AllLoops loopsAvx2;
extern const AllLoops loopsAvx512;

} // namespace cebag::engine::cpu
