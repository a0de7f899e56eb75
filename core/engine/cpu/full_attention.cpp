#include "core/engine/cpu/onednn.h"
#include "core/engine/cpu/parts.h"

#include <omp.h>

#include <cmath>

namespace cebag::engine::cpu {

namespace {

/// Enough queries for products at full speed, and few enough for their scores to stay in cache.
constexpr Count blockRows = 128;

/// Each thread takes whole blocks of one head's queries through two products and a softmax.
template <typename T>
void attendToAll(const at::Tensor& queryKeyValue, const Loops<T>& loops, T* output) {
    const at::ScalarType type = queryKeyValue.scalar_type();
    const Count tokens = queryKeyValue.size(0);
    const Count heads = queryKeyValue.size(2);
    const Count size = queryKeyValue.size(3);
    const Count width = heads * size;
    const float scale = 1 / std::sqrt(static_cast<float>(size));

    const Layout keys({size, tokens}, typeOf(type), {1, 3 * width});
    const Layout values({tokens, size}, typeOf(type), {3 * width, 1});
    const Layout packedKeys = packedLayout(keys, type);
    const Layout packedValues = packedLayout(values, type);
    const auto productsFor = [&](Count rows) {
        return std::pair(Multiplication{{{rows, size}, typeOf(type), {3 * width, 1}},
                                        packedKeys,
                                        matrixOf(rows, tokens, at::kFloat)},
                         Multiplication{matrixOf(rows, tokens, type), packedValues,
                                        matrixOf(rows, size, at::kFloat)});
    };
    const Count blocks = roundedUp(tokens, blockRows) / blockRows;
    const auto whole = productsFor(blockRows);
    const auto last = productsFor(tokens - (blocks - 1) * blockRows);

    const Scratch<std::uint8_t> ownKeys(static_cast<Count>(packedKeys.get_size()));
    const Scratch<std::uint8_t> ownValues(static_cast<Count>(packedValues.get_size()));
    const Scratch<float> ownScores(blockRows * std::max(tokens, size));
    const Scratch<T> ownShares(blockRows * tokens);
    at::parallel_for(0, heads * blocks, 1, [&](Count begin, Count end) {
        if (omp_in_parallel() != 0) {
            omp_set_num_threads(1); // Until this region ends, and for this thread only.
        }
        float* const scores = ownScores.own();
        T* const shares = ownShares.own();
        std::array<float, blockRows> factors{};
        for (Count item = begin; item < end; ++item) {
            const Count column = item / blocks * size;
            const Count first = item % blocks * blockRows;
            const Count rows = std::min(blockRows, tokens - first);
            const T* const head = queryKeyValue.const_data_ptr<T>() + column;
            if (item == begin || first == 0) {
                reorder(keys, head + width, packedKeys, ownKeys.own());
                reorder(values, head + 2 * width, packedValues, ownValues.own());
            }
            const auto& [score, mix] = rows == blockRows ? whole : last;
            multiply(score, head + first * 3 * width, ownKeys.own(), scores);
            for (Count row = 0; row < rows; ++row) {
                factors[row] =
                    loops.exponentiate(scores + row * tokens, tokens, scale, shares + row * tokens);
            }
            multiply(mix, shares, ownValues.own(), scores);
            for (Count row = 0; row < rows; ++row) {
                loops.scale(scores + row * size, size, factors[row],
                            output + (first + row) * width + column);
            }
        }
    });
}

} // namespace

at::Tensor fullAttention(const at::Tensor& queryKeyValue) {
    at::Tensor output =
        at::empty({queryKeyValue.size(0), queryKeyValue.stride(1)}, queryKeyValue.scalar_type());
    withNumbers(output, [&](const auto& loops, auto* numbers) {
        attendToAll(queryKeyValue, loops, numbers);
    });
    return output;
}

} // namespace cebag::engine::cpu
