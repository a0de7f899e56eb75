#include "core/engine/stored_tensor.h"
#include "core/json/json_file.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <format>
#include <fstream>
#include <utility>

namespace cebag::engine {

namespace fs = std::filesystem;

namespace {

constexpr std::uint64_t headerLimit = 100'000'000; // The format's own.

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

} // namespace

StoredTensors listSafetensors(const fs::path& file) {
    std::ifstream stream(file, std::ios::binary);
    const std::uint64_t size = fs::file_size(file);
    std::array<char, 8> lengthBytes{};
    stream.read(lengthBytes.data(), lengthBytes.size());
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

    StoredTensors tensors;
    std::vector<Extent> extents;
    try {
        const nlohmann::json header = parseJson(text, file, fetchModelAgain);
        for (const auto& [name, fields] : header.items()) {
            if (name == "__metadata__") {
                continue;
            }
            const auto [begin, end] = fields.at("data_offsets").get<std::array<std::uint64_t, 2>>();
            if (end < begin) {
                throw damaged(file, std::format("lists the tensor {} wrongly or twice", name));
            }
            tensors[name] = {file, fields.at("dtype").get<std::string>(),
                             fields.at("shape").get<std::vector<std::int64_t>>(), start + begin,
                             end - begin};
            extents.emplace_back(begin, end);
        }
    } catch (const nlohmann::json::exception&) {
        throw damaged(file, "has a damaged header");
    }
    requireFilled(file, std::move(extents), size - start);
    return tensors;
}

} // namespace cebag::engine
