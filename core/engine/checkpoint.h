#pragma once

#include "core/engine/adapter.h"
#include "core/engine/engine.h"

#include <cstdint>
#include <filesystem>
#include <map>
#include <stop_token>
#include <string>
#include <vector>

namespace cebag::engine {

/// The tensors in a folder. They are read one at a time, so that loading never holds two copies
/// of the model.
class Checkpoint {
public:
    Checkpoint(std::filesystem::path folder, OnLoadProgress onProgress, std::stop_token stop,
               const std::vector<Rename>& renames = {});

    /// From now on, tensors are read with this adapter's changes.
    void merge(const std::filesystem::path& adapter, const ModelSpec& spec);
    bool isAdapted(const std::string& name) const;

    /// Whether the tensor is there and has not been taken.
    bool has(const std::string& name) const { return remaining_.contains(name); }

    /// Reads a tensor, on the processor. It must have this shape. Without a type it keeps its own,
    /// or is float32 if it is adapted.
    at::Tensor take(const std::string& name, at::IntArrayRef shape,
                    std::optional<at::ScalarType> type = {});

    struct Rows {
        std::string name;
        std::int64_t count = 0;
    };
    /// Reads matrices into one, each below the last. Joining them later would cost a copy.
    at::Tensor takeStacked(const std::vector<Rows>& parts, std::int64_t columns,
                           at::ScalarType type);

    /// Throws if a tensor is left whose name contains none of `unused`.
    void requireAllTaken(const std::vector<std::string>& unused) const;

private:
    struct Entry {
        std::string name; ///< As the file spells it.
        StoredTensor stored;
        std::optional<LowRankUpdate> update;
        at::ScalarType type = at::kFloat; ///< Known once it is claimed.
    };

    /// Removes the entry, and checks it before any memory is set aside for it.
    Entry claim(const std::string& name, at::IntArrayRef shape);
    at::Tensor buffer(std::int64_t bytes);
    void read(const Entry& entry, const at::Tensor& destination);

    std::filesystem::path folder_;
    OnLoadProgress onProgress_;
    std::stop_token stop_;
    std::map<std::string, Entry> remaining_;
    std::map<std::int64_t, at::Tensor> buffers_; ///< By their size in bytes.
    std::uint64_t totalBytes_ = 0;
    std::uint64_t takenBytes_ = 0;
};

} // namespace cebag::engine
