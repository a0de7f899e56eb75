// Compiled once for each instruction set. The linker keeps one copy of any inline function with
// outside linkage, so this file must use nothing of the standard library that is not inlined.

#include "core/engine/cpu/loops.h"

#include <ATen/cpu/vec/functional.h>
#include <ATen/cpu/vec/vec.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>

namespace cebag::engine::cpu {

namespace {

using Vector = at::vec::Vectorized<float>;
using Integers = at::vec::Vectorized<std::int32_t>;
using Half = c10::BFloat16;

constexpr Count lanes = Vector::size();
constexpr float infinity = std::numeric_limits<float>::infinity();

/// Lanes beyond `count` are zero.
inline Vector load(const float* from, Count count = lanes) {
    return Vector::loadu(from, count);
}

inline Vector load(const Half* from, Count count = lanes) {
    if (count < lanes) {
        return at::vec::convert<float>(
            at::vec::Vectorized<Half>::loadu(from, static_cast<std::int16_t>(count)));
    }
    Vector whole;
    at::vec::load_fp32_from_bf16(from, whole);
    return whole;
}

template <typename T>
inline void store(const Vector& values, T* to, Count count = lanes) {
    at::vec::convert<T>(values).store(to, static_cast<int>(count));
}

/// Calls `body` with the start and the size of each vector of a row.
template <typename Body>
[[gnu::flatten]] inline void sweep(Count width, const Body& body) {
    Count at = 0;
    for (; at + lanes <= width; at += lanes) {
        body(at, lanes);
    }
    if (at < width) {
        body(at, width - at);
    }
}

/// The first `count` lanes, and `rest` in the others.
inline Vector padded(const Vector& values, Count count, float rest = 0) {
    return count == lanes ? values : Vector::set(Vector(rest), values, count);
}

inline float sumOf(const Vector& values) {
    return at::vec::vec_reduce_all<float>([](Vector& a, Vector& b) { return a + b; }, values);
}

inline float largestOf(const Vector& values) {
    return at::vec::vec_reduce_all<float>(
        [](Vector& a, Vector& b) { return at::vec::maximum(a, b); }, values);
}

/// It may pass over a value that is not a number.
float largestIn(const float* row, Count count) {
    // Two chains, since each comparison waits for the last.
    Vector even(-infinity);
    Vector odd(-infinity);
    sweep(count, [&](Count at, Count size) {
        const Vector next = at::vec::clamp_min(padded(load(row + at, size), size, -infinity), even);
        even = odd;
        odd = next;
    });
    return largestOf(at::vec::maximum(even, odd));
}

inline Vector timesSigmoid(const Vector& x, const Vector& negatedLogit) {
    return x / (Vector(1) + negatedLogit.exp_u20());
}

/// Abramowitz and Stegun's 7.1.26, which is good to float32.
inline Vector gelu(const Vector& x) {
    const Vector z = x.abs() * Vector(1 / std::numbers::sqrt2_v<float>);
    const Vector t = Vector(1) / at::vec::fmadd(z, Vector(0.3275911F), Vector(1));
    Vector tail(1.061405429F);
    for (const float term : {-1.453152027F, 1.421413741F, -0.284496736F, 0.254829592F}) {
        tail = at::vec::fmadd(tail, t, Vector(term));
    }
    const Vector erf = Vector(1) - tail * t * (z * z).neg().exp_u20();
    return at::vec::fmadd(x.abs(), erf, x) * Vector(0.5F);
}

/// Calls `work` with the activation as a function, so that no loop has to choose.
template <typename Work>
inline void with(Activation activation, const Work& work) {
    switch (activation) {
    case Activation::Silu:
        return work([](const Vector& x) { return timesSigmoid(x, x.neg()); });
    case Activation::QuickGelu:
        return work([](const Vector& x) { return timesSigmoid(x, x * Vector(-1.702F)); });
    case Activation::GeluTanh:
        return work([](const Vector& x) {
            constexpr float slope =
                -2 * std::numbers::sqrt2_v<float> * std::numbers::inv_sqrtpi_v<float>;
            return timesSigmoid(
                x, x * at::vec::fmadd(x * x, Vector(0.044715F * slope), Vector(slope)));
        });
    case Activation::Gelu:
        return work([](const Vector& x) { return gelu(x); });
    case Activation::None:
        return work([](const Vector& x) { return x; });
    }
}

template <typename T>
void normalise(const float* row, Count width, const RowNorm& norm, T* output) {
    Vector sum(0);
    if (norm.bias != nullptr) {
        sweep(width, [&](Count at, Count size) { sum = sum + load(row + at, size); });
    }
    const Vector mean(sumOf(sum) / static_cast<float>(width));
    Vector squares(0);
    sweep(width, [&](Count at, Count size) {
        const Vector x = padded(load(row + at, size) - mean, size);
        squares = at::vec::fmadd(x, x, squares);
    });
    const Vector factor(1 / std::sqrt(sumOf(squares) / static_cast<float>(width) + norm.epsilon));
    const float* const weight = norm.weight;
    const float* const bias = norm.bias;
    sweep(width, [=](Count at, Count size) {
        const Vector x = (load(row + at, size) - mean) * factor * load(weight + at, size);
        store(bias == nullptr ? x : x + load(bias + at, size), output + at, size);
    });
}

template <typename T>
void activateRow(T* row, Count width, Activation activation) {
    with(activation, [=](const auto& activate) {
        sweep(width,
              [=](Count at, Count size) { store(activate(load(row + at, size)), row + at, size); });
    });
}

template <typename T>
void gate(const T* halves, Count width, Activation activation, T* output) {
    with(activation, [=](const auto& activate) {
        sweep(width, [=](Count at, Count size) {
            store(activate(load(halves + at, size)) * load(halves + width + at, size), output + at,
                  size);
        });
    });
}

template <typename T>
void scale(const float* row, Count width, float factor, T* output) {
    sweep(width, [=](Count at, Count size) {
        store(load(row + at, size) * Vector(factor), output + at, size);
    });
}

template <typename T>
float exponentiate(const float* scores, Count count, float factor, T* shares) {
    const Vector top(largestIn(scores, count));
    Vector sum(0);
    Vector check(0); // The exponential hides a value that is not a number.
    sweep(count, [&](Count at, Count size) {
        const Vector x = (load(scores + at, size) - top) * Vector(factor);
        // The faster one is off by a ten-thousandth, far less than bfloat16's own rounding.
        const Vector share = std::is_same_v<T, Half> ? x.fexp_u20() : x.exp_u20();
        sum = sum + padded(share, size);
        check = check + x;
        store(share, shares + at, size);
    });
    return 1 / sumOf(at::vec::fmadd(check, Vector(0), sum));
}

void turn(float* head, Count half, const float* cosines, const float* sines) {
    sweep(half, [=](Count at, Count size) {
        const Vector first = load(head + at, size);
        const Vector second = load(head + half + at, size);
        const Vector cosine = load(cosines + at, size);
        const Vector sine = load(sines + at, size);
        store(first * cosine - second * sine, head + at, size);
        store(second * cosine + first * sine, head + half + at, size);
    });
}

/// A small matrix product, whose right side lies in panels of columns.
template <typename T>
struct Weighing {
    std::array<const float*, tileRows> left{};
    const T* right = nullptr;
    Count depth = 0;
    Count depthStride = 0;
    Count panelStride = 0;
    float* output = nullptr;
    Count outputStride = 0;
    bool add = false;
};

/// The sums of all rows for some panels stay in registers.
template <Count Rows, Count Panels, typename T>
[[gnu::flatten]] void weighPanels(const Weighing<T>& task, Count firstPanel) {
    constexpr Count vectors = Panels * panel / lanes;
    float* const output = task.output + firstPanel * panel;
    std::array<Vector, Rows * vectors> sums;
#pragma GCC unroll 32
    for (Count i = 0; i < Rows * vectors; ++i) {
        sums[i] = task.add ? load(output + i / vectors * task.outputStride + i % vectors * lanes)
                           : Vector(0);
    }
    const T* right = task.right + firstPanel * task.panelStride;
    for (Count k = 0; k < task.depth; ++k, right += task.depthStride) {
        std::array<Vector, vectors> columns;
#pragma GCC unroll 32
        for (Count v = 0; v < vectors; ++v) {
            columns[v] = load(right + v * lanes / panel * task.panelStride + v * lanes % panel);
        }
#pragma GCC unroll 32
        for (Count i = 0; i < Rows * vectors; ++i) {
            sums[i] =
                at::vec::fmadd(Vector(task.left[i / vectors][k]), columns[i % vectors], sums[i]);
        }
    }
#pragma GCC unroll 32
    for (Count i = 0; i < Rows * vectors; ++i) {
        store(sums[i], output + i / vectors * task.outputStride + i % vectors * lanes);
    }
}

template <typename T, Count Rows = tileRows>
void weigh(const Weighing<T>& task, Count rows, Count first, Count end) {
    if constexpr (Rows > 1) {
        if (rows < Rows) {
            weigh<T, Rows - 1>(task, rows, first, end);
            return;
        }
    }
    if constexpr (lanes == panel) {
        for (; first + 4 <= end; first += 4) {
            weighPanels<Rows, 4>(task, first);
        }
        for (; first + 2 <= end; first += 2) {
            weighPanels<Rows, 2>(task, first);
        }
    }
    for (; first < end; ++first) {
        weighPanels<Rows, 1>(task, first);
    }
}

template <typename T>
void attend(const Tile<T>& tile) {
    Count from = tile.rows[0].from;
    Count to = 0;
    for (Count row = 0; row < tile.count; ++row) {
        from = std::min(from, tile.rows[row].from);
        to = std::max(to, tile.rows[row].to);
    }
    const auto forEachStretch = [&](const auto& work) {
        Count start = 0;
        for (const Stretch<T>* stretch = tile.stretches; start < to; start += stretch++->length) {
            const Count first = std::max<Count>(0, from - start);
            if (const Count end = std::min(stretch->length, to - start); first < end) {
                work(*stretch, start, first, end);
            }
        }
    };
    float* const mixed = tile.scratch;
    float* const scores = mixed + tileRows * tile.paddedSize;
    const Count stride = to + panel;

    // A last panel's unused places are scored too, and the next stretch writes over those.
    Weighing<T> task{.depth = tile.size,
                     .depthStride = panel,
                     .panelStride = panel * tile.paddedSize,
                     .outputStride = stride};
    for (Count row = 0; row < tile.count; ++row) {
        task.left[row] = tile.rows[row].query;
    }
    forEachStretch([&](const Stretch<T>& stretch, Count start, Count first, Count end) {
        task.right = stretch.keys;
        task.output = scores + start;
        weigh(task, tile.count, first / panel, (end + panel - 1) / panel);
    });

    std::array<float, tileRows> factors{};
    for (Count row = 0; row < tile.count; ++row) {
        const auto& seen = tile.rows[row];
        float* const own = scores + row * stride;
        factors[row] =
            exponentiate(own + seen.from, seen.to - seen.from, tile.scale, own + seen.from);
        std::fill(own + from, own + seen.from, 0.F);
        std::fill(own + seen.to, own + to, 0.F);
    }

    task = {.depthStride = tile.paddedSize,
            .panelStride = panel,
            .output = mixed,
            .outputStride = tile.paddedSize};
    forEachStretch([&](const Stretch<T>& stretch, Count start, Count first, Count end) {
        for (Count row = 0; row < tile.count; ++row) {
            task.left[row] = scores + row * stride + start + first;
        }
        task.right = stretch.values + first * tile.paddedSize;
        task.depth = end - first;
        weigh(task, tile.count, 0, tile.paddedSize / panel);
        task.add = true;
    });
    for (Count row = 0; row < tile.count; ++row) {
        scale(mixed + row * tile.paddedSize, tile.size, factors[row], tile.rows[row].output);
    }
}

Spread spread(const float* logits, Count count) {
    // Summed in pieces, since one running sum of a whole vocabulary would lose its small terms.
    constexpr Count piece = 1024;
    const float top = largestIn(logits, count);
    double sum = 0;
    double moment = 0;
    Count likeliest = -1;
    for (Count first = 0; first < count; first += piece) {
        Vector shares(0);
        Vector moments(0);
        const Count end = std::min(count, first + piece);
        sweep(end - first, [&](Count at, Count size) {
            const Vector x = load(logits + first + at, size) - Vector(top);
            const Vector share = padded(x.exp_u20(), size);
            shares = shares + share;
            moments = at::vec::fmadd(share, x, moments);
        });
        const float part = sumOf(shares);
        sum += part;
        moment += sumOf(moments);
        // The largest logit's share is one.
        for (Count at = first; likeliest < 0 && part > 0.5F && at < end; ++at) {
            likeliest = logits[at] == top ? at : likeliest;
        }
    }
    const double logSum = std::log(sum);
    return {static_cast<float>(top + logSum), static_cast<float>(logSum - moment / sum),
            std::max<Count>(0, likeliest)};
}

/// The Walsh-Hadamard transform across the row's `Parts` equal parts, unscaled.
template <Count Parts, typename T>
[[gnu::flatten]] Vector mix(const T* row, Count width, float* output) {
    const Count stride = width / Parts;
    Vector largest(0);
    sweep(stride, [&](Count at, Count size) {
        std::array<Vector, Parts> parts;
#pragma GCC unroll 16
        for (Count i = 0; i < Parts; ++i) {
            parts[i] = load(row + i * stride + at, size);
        }
#pragma GCC unroll 4
        for (Count gap = 1; gap < Parts; gap *= 2) {
#pragma GCC unroll 16
            for (Count i = 0; i < Parts; ++i) {
                if ((i & gap) == 0) {
                    const Vector difference = parts[i] - parts[i + gap];
                    parts[i] = parts[i] + parts[i + gap];
                    parts[i + gap] = difference;
                }
            }
        }
        Vector most = parts[0].abs();
#pragma GCC unroll 16
        for (Count i = 0; i < Parts; ++i) {
            store(parts[i], output + i * stride + at, size);
            most = at::vec::clamp_min(most, parts[i].abs());
        }
        // The first part is the sum of them all, so it shows a value that is not a number.
        largest = at::vec::maximum(largest, at::vec::fmadd(parts[0], Vector(0), most));
    });
    return largest;
}

template <typename T>
float quantise(const T* row, Count width, float limit, float* scratch, std::uint8_t* output) {
    const bool divides = width % 16 == 0;
    const float largest =
        largestOf(divides ? mix<16>(row, width, scratch) : mix<1>(row, width, scratch));
    const float factor = limit / largest;
    if (const bool usable = factor > 0 && factor < infinity; !usable) {
        std::fill(output, output + width, 128);
        return largest;
    }
    for (Count at = 0; at < width; ++at) {
        // NOLINTNEXTLINE(bugprone-incorrect-roundings): the sum is positive
        output[at] = static_cast<std::uint8_t>(static_cast<int>(scratch[at] * factor + 128.5F));
    }
    return largest / limit / (divides ? 4.F : 1.F);
}

template <typename T>
void dequantise(const std::int32_t* sums, const Columns& columns, float step, bool add, T* output) {
    with(columns.activation, [=](const auto& activate) {
        sweep(columns.count, [=](Count at, Count size) {
            const auto count = static_cast<std::int32_t>(size);
            const Vector whole = at::vec::convert<float>(
                Integers::loadu(sums + at, count) - Integers::loadu(columns.offsets + at, count));
            const Vector x =
                activate(at::vec::fmadd(whole * Vector(step), load(columns.scales + at, size),
                                        load(columns.bias + at, size)));
            store(add ? x + load(output + at, size) : x, output + at, size);
        });
    });
}

/// In each word, the sum of four unsigned bytes times four signed ones.
inline Integers dots(const Integers& left, const Integers& right) {
#ifdef CPU_CAPABILITY_AVX512
    return _mm512_madd_epi16(_mm512_maddubs_epi16(left, right), _mm512_set1_epi16(1));
#elif defined(CPU_CAPABILITY_AVX2)
    return _mm256_madd_epi16(_mm256_maddubs_epi16(left, right), _mm256_set1_epi16(1));
#else
    Integers sum(0);
    for (int shift = 0; shift < 32; shift += 8) {
        sum = sum + ((left >> Integers(shift)) & Integers(255)) *
                        ((right << Integers(24 - shift)) >> Integers(24));
    }
    return sum;
#endif
}

template <Count Rows = byteRows>
[[gnu::flatten]] void multiplyBytes(const BytePanel& task) {
    constexpr Count vectors = panel / lanes;
    const Count words = task.words;
    Count first = 0;
    for (; first + Rows <= task.rows; first += Rows) {
        const std::int32_t* const left = task.left + first * words;
        std::array<Integers, Rows * vectors> sums;
        sums.fill(Integers(0));
        for (Count k = 0; k < words; ++k) {
#pragma GCC unroll 32
            for (Count i = 0; i < Rows * vectors; ++i) {
                sums[i] =
                    sums[i] + dots(Integers(left[i / vectors * words + k]),
                                   Integers::loadu(task.right + k * panel + i % vectors * lanes));
            }
        }
#pragma GCC unroll 32
        for (Count i = 0; i < Rows * vectors; ++i) {
            sums[i].store(task.sums + (first + i / vectors) * task.stride + i % vectors * lanes);
        }
    }
    if constexpr (Rows > 1) {
        multiplyBytes<Rows - 1>({task.left + first * words, task.right, task.rows - first, words,
                                 task.sums + first * task.stride, task.stride});
    }
}

template <typename T>
constexpr Loops<T> loopsOf{normalise<T>, activateRow<T>, gate<T>, scale<T>,    exponentiate<T>,
                           turn,         attend<T>,      spread,  quantise<T>, dequantise<T>};

} // namespace

constinit const AllLoops CEBAG_LOOPS{loopsOf<float>, loopsOf<Half>, multiplyBytes<>};

} // namespace cebag::engine::cpu
