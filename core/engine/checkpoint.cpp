#include "core/engine/checkpoint.h"

#include "core/json/json_file.h"

#include <ATen/ops/empty.h>
#include <c10/util/safe_numerics.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <format>
#include <fstream>
#include <set>
#include <utility>

namespace cebag::engine {

namespace fs = std::filesystem;

namespace {

static_assert(std::endian::native == std::endian::little, "safetensors files are little-endian");

constexpr std::uint64_t headerLimit = 100'000'000; // The format's own.
constexpr const char* checkFiles = "Check that its config.json and its weights belong together.";

Error damaged(const fs::path& file, const std::string& how) {
    return {std::format("{} {}.", file.string(), how), fetchModelAgain};
}

std::set<fs::path> weightFiles(const fs::path& folder) {
    if (fs::exists(folder / "model.safetensors")) {
        return {folder / "model.safetensors"};
    }
    const fs::path index = folder / "model.safetensors.index.json";
    if (!fs::exists(index)) {
        throw Error(
            std::format("{} has no model.safetensors, whole or in shards.", folder.string()),
            "Download or copy the model again, with its weights as safetensors.");
    }
    std::set<fs::path> files;
    try {
        const nlohmann::json listing = readJson(index, fetchModelAgain);
        for (const nlohmann::json& shard : listing.at("weight_map")) {
            files.insert(folder / fs::path(shard.get<std::string>()).filename());
        }
    } catch (const nlohmann::json::exception&) {
        throw damaged(index, "does not list the shards");
    }
    return files;
}

using Extent = std::pair<std::uint64_t, std::uint64_t>;

/// The format has no checksum, but its tensors must fill the file exactly. That catches a damaged
/// offset or header length, which would otherwise shift the weights without a sign.
void requireFilled(const fs::path& file, std::vector<Extent> extents, std::uint64_t bytes) {
    std::ranges::sort(extents);
    std::uint64_t filled = 0;
    for (const auto& [begin, end] : extents) {
        if (begin != filled) {
            throw damaged(file, "lists tensors that overlap or leave a gap");
        }
        filled = end;
    }
    if (filled > bytes) {
        throw damaged(
            file, std::format("is truncated: it has {} of its {} bytes of weights", bytes, filled));
    }
    if (filled < bytes) {
        throw damaged(file, "is longer than its header says");
    }
}

at::ScalarType typeNamed(const std::string& name) {
    static const std::map<std::string, at::ScalarType> types{
        {"F32", at::kFloat}, {"BF16", at::kBFloat16}, {"F16", at::kHalf}, {"F64", at::kDouble}};
    const auto found = types.find(name);
    return found == types.end() ? at::ScalarType::Undefined : found->second;
}

/// Most of a load is the first touch of new pages, above all in a virtual machine. Zeroing shares
/// that among the threads, where reading a file would leave it to one.
at::Tensor allocate(at::IntArrayRef shape, at::ScalarType type) {
    return at::empty(shape, type).fill_(0);
}

std::string describe(at::IntArrayRef shape) {
    return c10::Join(" x ", shape);
}

} // namespace

Checkpoint::Checkpoint(fs::path folder, OnLoadProgress onProgress, std::stop_token stop)
    : folder_(std::move(folder)), onProgress_(std::move(onProgress)), stop_(std::move(stop)) {
    for (const fs::path& file : weightFiles(folder_)) {
        readHeader(file);
    }
}

void Checkpoint::readHeader(const fs::path& file) {
    std::ifstream stream(file, std::ios::binary);
    std::error_code failure;
    const std::uint64_t size = fs::file_size(file, failure);
    if (!stream || failure) {
        throw damaged(file, failure == std::errc::no_such_file_or_directory ? "is missing"
                                                                            : "cannot be read");
    }
    std::array<char, 8> lengthBytes{};
    stream.read(lengthBytes.data(), lengthBytes.size());
    if (std::string_view(lengthBytes.data(), lengthBytes.size()) == "version ") {
        throw Error(std::format("{} is a Git LFS pointer, not the weights.", file.string()),
                    "Run 'git lfs pull' in its folder.");
    }
    const auto length = std::bit_cast<std::uint64_t>(lengthBytes);
    if (length > headerLimit) {
        throw damaged(file, "is not a safetensors file");
    }
    const std::uint64_t start = lengthBytes.size() + length;
    if (start > size) {
        throw damaged(file, "is truncated inside its header");
    }
    std::string text(length, '\0');
    stream.read(text.data(), std::ssize(text));

    std::vector<Extent> extents;
    try {
        const nlohmann::json header = parseJson(text, file, fetchModelAgain);
        for (const auto& [name, fields] : header.items()) {
            if (name == "__metadata__") {
                continue;
            }
            const auto [begin, end] = fields.at("data_offsets").get<std::array<std::uint64_t, 2>>();
            const Entry entry{file, fields.at("dtype").get<std::string>(),
                              fields.at("shape").get<std::vector<std::int64_t>>(), start + begin,
                              end - begin};
            if (end < begin || !remaining_.emplace(name, entry).second) {
                throw damaged(file, std::format("lists the tensor {} wrongly or twice", name));
            }
            extents.emplace_back(begin, end);
            totalBytes_ += entry.bytes;
        }
    } catch (const nlohmann::json::exception&) {
        throw damaged(file, "has a damaged header");
    }
    requireFilled(file, std::move(extents), size - start);
}

Checkpoint::Entry Checkpoint::claim(const std::string& name, at::IntArrayRef shape) {
    throwIfStopped(stop_);
    const auto node = remaining_.extract(name);
    if (node.empty()) {
        throw Error(std::format("The model in {} lacks the tensor {}.", folder_.string(), name),
                    checkFiles);
    }
    const Entry& entry = node.mapped();
    const at::ScalarType type = typeNamed(entry.type);
    if (type == at::ScalarType::Undefined) {
        throw Error(std::format("In {}, the tensor {} is of type {}, which is not supported.",
                                entry.file.string(), name, entry.type),
                    "Use the model's original weights rather than quantised ones.");
    }
    if (!shape.equals(entry.shape)) {
        throw Error(std::format("In {}, the tensor {} is {}, but the configuration makes it {}.",
                                entry.file.string(), name, describe(entry.shape), describe(shape)),
                    checkFiles);
    }
    std::uint64_t elements = 0;
    const std::uint64_t elementSize = c10::elementSize(type);
    if (c10::safe_multiplies_u64(shape, &elements) || entry.bytes % elementSize != 0 ||
        entry.bytes / elementSize != elements) {
        throw damaged(entry.file, std::format("gives the tensor {} the wrong length", name));
    }
    return entry;
}

/// A matrix that is repacked is dropped at once, and its memory serves the next layer. Left to the
/// allocator, that memory would end up as holes between the weights.
at::Tensor Checkpoint::buffer(std::int64_t bytes) {
    at::Tensor& kept = buffers_[bytes];
    if (!kept.defined() || kept.storage().use_count() > 1) {
        kept = allocate({bytes}, at::kByte);
    }
    return kept.alias();
}

void Checkpoint::read(const Entry& entry, const at::Tensor& destination) {
    const at::ScalarType type = typeNamed(entry.type);
    const at::Tensor tensor =
        type == destination.scalar_type() ? destination : allocate(entry.shape, type);
    std::ifstream stream(entry.file, std::ios::binary);
    stream.seekg(static_cast<std::streamoff>(entry.offset));
    if (!stream.read(static_cast<char*>(tensor.data_ptr()),
                     static_cast<std::streamsize>(entry.bytes))) {
        throw damaged(entry.file, "could not be read to its end");
    }
    if (!tensor.is_same(destination)) {
        destination.copy_(tensor);
    }
    takenBytes_ += entry.bytes;
    if (onProgress_) {
        onProgress_(static_cast<double>(takenBytes_) / static_cast<double>(totalBytes_));
    }
}

at::Tensor Checkpoint::take(const std::string& name, at::IntArrayRef shape) {
    const Entry entry = claim(name, shape);
    at::Tensor tensor = allocate(shape, typeNamed(entry.type));
    read(entry, tensor);
    return tensor;
}

at::Tensor Checkpoint::takeStacked(const std::vector<Rows>& parts, std::int64_t columns,
                                   at::ScalarType type) {
    std::vector<Entry> entries;
    std::int64_t rows = 0;
    for (const Rows& part : parts) {
        entries.push_back(claim(part.name, {part.count, columns}));
        rows += part.count;
    }
    const auto elementSize = static_cast<std::int64_t>(c10::elementSize(type));
    at::Tensor stack = buffer(rows * columns * elementSize).view(type).view({rows, columns});
    std::int64_t first = 0;
    for (const Entry& entry : entries) {
        read(entry, stack.narrow(0, first, entry.shape.front()));
        first += entry.shape.front();
    }
    return stack;
}

void Checkpoint::requireAllTaken(const std::vector<std::string>& unused) const {
    for (const auto& left : remaining_) {
        const auto covers = [&](const std::string& start) { return left.first.starts_with(start); };
        if (std::ranges::none_of(unused, covers)) {
            throw Error(std::format("{} holds the tensor {}, for which the model has no place.",
                                    left.second.file.string(), left.first),
                        checkFiles);
        }
    }
}

} // namespace cebag::engine
