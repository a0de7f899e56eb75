#pragma once

#include "core/engine/stored_tensor.h"

#include <optional>

/// PEFT's LoRA adapters, as changes to a checkpoint's tensors.
namespace cebag::engine {

/// A matrix gains left x right. All are float32.
struct LowRankUpdate {
    at::Tensor left; ///< [rows, rank], with the adapter's scale.
    at::Tensor right;
    at::Tensor lengths; ///< For DoRA, which then gives each row this length; else undefined.

    /// To the matrix's rows from `first` on.
    at::Tensor appliedTo(const at::Tensor& rows, std::int64_t first) const;
};

struct Change {
    std::optional<StoredTensor> replacement; ///< It was trained whole.
    std::optional<LowRankUpdate> update;

    bool fits(at::IntArrayRef shape) const;
};

/// By the name of the tensor, as the trained model spelt it. Throws an Error for any kind of
/// adapter whose effect this would not reproduce.
std::map<std::string, Change> readAdapter(const std::filesystem::path& folder);

} // namespace cebag::engine
