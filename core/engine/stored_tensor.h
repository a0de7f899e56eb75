#pragma once

#include "core/domain/error.h"

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace cebag::engine {

/// Where a tensor lies in a file of weights.
struct StoredTensor {
    std::filesystem::path file;
    std::string type; ///< As safetensors names it: "BF16".
    std::vector<std::int64_t> shape;
    std::uint64_t offset = 0;
    std::uint64_t bytes = 0;
    std::vector<std::int64_t> strides; ///< Empty if it is contiguous.

    /// Throws an Error unless it is of a floating type and has the length that its shape needs.
    at::ScalarType checkedType(const std::string& name) const;
    /// Fills a contiguous tensor of the stored type with its rows from `first` on.
    void readRows(std::int64_t first, const at::Tensor& rows) const;
};

using StoredTensors = std::map<std::string, StoredTensor>;

/// The tensors of all the files. It checks every file's length, so that a
/// truncated shard is found before any weight is read.
StoredTensors listTensors(const std::vector<std::filesystem::path>& files);

StoredTensors listSafetensors(const std::filesystem::path& file);
/// From what torch.save() wrote, as a zip or in its older form. Nothing in the file is run.
StoredTensors listTorchFile(const std::filesystem::path& file);

Error damaged(const std::filesystem::path& file, const std::string& how);

} // namespace cebag::engine
