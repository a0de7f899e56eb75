#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace cebag {

/// Which of the states that predict an answer's tokens, and in which of the two passes. The order
/// is stored, so it never changes.
enum class Pooling { First, Last, Mean, FirstWithoutImage, MeanWithoutImage };
inline constexpr std::size_t poolingCount = 5;

/// What one case keeps of the model's hidden states.
struct States {
    std::vector<int> layers; ///< Counted from 1, rising. A state is taken after its layer.
    std::size_t width = 0;
    /// In bfloat16: each pooling of each layer, and then the mean of the images' tokens.
    std::vector<std::uint16_t> numbers;

    /// `layer` is an index into `layers`.
    std::vector<float> pooled(std::size_t layer, Pooling pooling) const;
    /// As the images enter the first layer. All zero for a case without one.
    std::vector<float> image() const;

    /// Whether `numbers` has the size that the rest implies.
    bool isWhole() const;

    bool operator==(const States&) const = default;
};

/// No case keeps more, unless a single layer does.
inline constexpr std::size_t statesBudget = 100'000;

/// Up to four in the second half of the model, as many as the budget allows.
std::vector<int> tappedLayers(std::size_t layers, std::size_t width);

} // namespace cebag
