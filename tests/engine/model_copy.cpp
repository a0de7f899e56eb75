#include "tests/engine/model_copy.h"

#include "core/domain/bytes.h"
#include "tests/engine/tiny_models.h"

#include <array>
#include <bit>
#include <cstring>

namespace cebag::test {

std::string safetensors(const std::string& header, const std::string& weights) {
    const auto length = std::bit_cast<std::array<char, 8>>(std::uint64_t{header.size()});
    return std::string(length.begin(), length.end()) + header + weights;
}

ModelCopy::ModelCopy(const std::string& name) {
    std::filesystem::copy(tinyFolder("") / name, path());
}

std::string ModelCopy::read(const std::string& file) const {
    return readFile(path() / file, 10'000'000);
}

void ModelCopy::write(const std::string& file, const std::string& bytes) const {
    writeFile(path() / file, bytes);
}

void ModelCopy::set(const std::string& file, const std::string& pointer,
                    const nlohmann::json& value) const {
    nlohmann::json object = nlohmann::json::parse(read(file));
    object[nlohmann::json::json_pointer(pointer)] = value;
    write(file, object.dump());
}

StoredTensors ModelCopy::tensors() const {
    const std::string file = read("model.safetensors");
    std::uint64_t length = 0;
    std::memcpy(&length, file.data(), sizeof length);
    nlohmann::json header = nlohmann::json::parse(file.substr(sizeof length, length));
    header.erase("__metadata__");

    StoredTensors found;
    for (const auto& [name, fields] : header.items()) {
        const auto [begin, end] = fields.at("data_offsets").get<std::array<std::size_t, 2>>();
        found[name] = {fields.at("dtype"), fields.at("shape"),
                       file.substr(sizeof length + length + begin, end - begin)};
    }
    return found;
}

void ModelCopy::store(const StoredTensors& tensors) const {
    nlohmann::json header;
    std::string weights;
    for (const auto& [name, tensor] : tensors) {
        header[name] = {{"dtype", tensor.type},
                        {"shape", tensor.shape},
                        {"data_offsets", {weights.size(), weights.size() + tensor.bytes.size()}}};
        weights += tensor.bytes;
    }
    write("model.safetensors", safetensors(header.dump(), weights));
}

QString ModelCopy::refusal() const {
    return errorOf([this] { load(specIn(path()), path()); });
}

} // namespace cebag::test
