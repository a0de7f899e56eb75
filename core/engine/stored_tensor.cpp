#include "core/engine/stored_tensor.h"

#include "core/domain/bytes.h"
#include "core/engine/engine.h"
#include "core/json/json_file.h"

#include <ATen/ops/empty.h>
#include <c10/util/safe_numerics.h>
#include <nlohmann/json.hpp>

#include <bit>
#include <format>
#include <fstream>
#include <set>

namespace cebag::engine {

namespace fs = std::filesystem;

namespace {

static_assert(std::endian::native == std::endian::little, "Weights are stored little-endian");

std::vector<fs::path> shardsIn(const fs::path& index) {
    std::set<fs::path> files;
    try {
        const nlohmann::json listing = readJson(index, fetchModelAgain);
        for (const nlohmann::json& shard : listing.at("weight_map")) {
            files.insert(index.parent_path() / fs::path(shard.get<std::string>()).filename());
        }
    } catch (const nlohmann::json::exception&) {
        throw damaged(index, "does not list the shards");
    }
    for (const fs::path& file : files) {
        if (!fs::exists(file)) {
            throw damaged(file, "is missing");
        }
    }
    return {files.begin(), files.end()};
}

void readBytes(const fs::path& file, std::uint64_t offset, const at::Tensor& destination) {
    std::ifstream stream(file, std::ios::binary);
    stream.seekg(static_cast<std::streamoff>(offset));
    if (!stream.read(static_cast<char*>(destination.data_ptr()),
                     static_cast<std::streamsize>(destination.nbytes()))) {
        throw damaged(file, "could not be read to its end");
    }
}

} // namespace

Error damaged(const fs::path& file, const std::string& how) {
    return {std::format("{} {}.", file.string(), how), fetchModelAgain};
}

std::vector<fs::path> weightFilesOf(const fs::path& folder) {
    for (const std::string name : {"model.safetensors", "pytorch_model.bin"}) {
        if (fs::exists(folder / name)) {
            return {folder / name};
        }
        if (const fs::path index = folder / (name + ".index.json"); fs::exists(index)) {
            return shardsIn(index);
        }
    }
    throw Error(std::format("{} has no model.safetensors or pytorch_model.bin, whole or in shards.",
                            folder.string()),
                "Download or copy the model again, with its weights.");
}

std::vector<fs::path> adapterFilesOf(const fs::path& folder) {
    for (const char* name : {"adapter_model.safetensors", "adapter_model.bin"}) {
        if (fs::exists(folder / name)) {
            // LLaVA's own trainer keeps the projector beside the adapter.
            const fs::path projector = folder / "non_lora_trainables.bin";
            return fs::exists(projector) ? std::vector{folder / name, projector}
                                         : std::vector{folder / name};
        }
    }
    throw Error(std::format("{} has no adapter_model.safetensors or .bin.", folder.string()),
                "Copy the adapter again, with its weights.");
}

StoredTensors listTensors(const std::vector<fs::path>& files) {
    StoredTensors all;
    for (const fs::path& file : files) {
        if (readFileStart(file, 8) == "version ") {
            throw Error(std::format("{} is a Git LFS pointer, not the weights.", file.string()),
                        "Run 'git lfs pull' in its folder.");
        }
        StoredTensors own =
            file.extension() == ".bin" ? listTorchFile(file) : listSafetensors(file);
        all.merge(own);
        if (!own.empty()) {
            throw damaged(file,
                          std::format("lists the tensor {} wrongly or twice", own.begin()->first));
        }
    }
    return all;
}

at::ScalarType StoredTensor::checkedType(const std::string& name) const {
    static const std::map<std::string, at::ScalarType> types{
        {"F32", at::kFloat}, {"BF16", at::kBFloat16}, {"F16", at::kHalf}, {"F64", at::kDouble}};
    const auto found = types.find(type);
    if (found == types.end()) {
        throw Error(std::format("In {}, the tensor {} is of type {}, which is not supported.",
                                file.string(), name, type),
                    "Use the model's original weights rather than quantised ones.");
    }
    std::uint64_t elements = 0;
    const std::uint64_t elementSize = c10::elementSize(found->second);
    if (c10::safe_multiplies_u64(shape, &elements) || bytes % elementSize != 0 ||
        (strides.empty() ? bytes / elementSize != elements : bytes / elementSize < elements)) {
        throw damaged(file, std::format("gives the tensor {} the wrong length", name));
    }
    return found->second;
}

void StoredTensor::readRows(std::int64_t first, const at::Tensor& rows) const {
    if (strides.empty()) {
        readBytes(file,
                  offset + static_cast<std::uint64_t>(first * rows.stride(0) * rows.element_size()),
                  rows);
        return;
    }
    const at::Tensor extent =
        at::empty({static_cast<std::int64_t>(bytes) / rows.element_size()}, rows.scalar_type());
    readBytes(file, offset, extent);
    rows.copy_(extent.as_strided(shape, strides).narrow(0, first, rows.size(0)));
}

} // namespace cebag::engine
