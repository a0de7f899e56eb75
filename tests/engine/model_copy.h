#pragma once

#include "tests/support/support.h"

#include <nlohmann/json.hpp>

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace cebag::test {

struct StoredTensor {
    std::string type;
    std::vector<std::int64_t> shape;
    std::string bytes;
};

using StoredTensors = std::map<std::string, StoredTensor>;

/// The bytes of a safetensors file with this header and these weights.
std::string safetensors(const std::string& header, const std::string& weights);

/// A tiny model in a folder of its own, to be edited or damaged.
class ModelCopy : public Scratch {
public:
    /// Takes the name of one of the engine's tiny models, or the whole path of another.
    explicit ModelCopy(const std::string& name = "smolvlm");

    std::string read(const std::string& file) const;
    void write(const std::string& file, const std::string& bytes) const;
    /// Sets the value at a JSON pointer, such as "/text_config/hidden_size".
    void set(const std::string& file, const std::string& pointer,
             const nlohmann::json& value) const;

    StoredTensors tensors() const;
    void store(const StoredTensors& tensors) const;

    /// The message with which loading is refused; empty if it is not.
    QString refusal() const;
};

} // namespace cebag::test
