#include "core/engine/adapter.h"

#include "core/engine/engine.h"
#include "core/json/config.h"

#include <ATen/ops/empty.h>
#include <ATen/ops/linalg_vector_norm.h>

#include <cmath>
#include <format>
#include <regex>

namespace cebag::engine {

namespace fs = std::filesystem;

namespace {

void requirePlainLora(const Config& config) {
    if (config.text("peft_type", "") != "LORA") {
        throw config.unsupported("peft_type");
    }
    for (const char* key :
         {"fan_in_fan_out", "lora_bias", "layer_replication", "trainable_token_indices",
          "target_parameters", "alora_invocation_tokens", "use_qalora", "arrow_config"}) {
        if (!config.isOff(key)) {
            throw config.unsupported(key);
        }
    }
    // PiSSA, LoftQ and their like were trained on top of changed weights.
    const Result<std::string> start =
        attempt([&] { return config.text("init_lora_weights", "gaussian"); });
    if (start.ok() && start.value() != "gaussian" && start.value() != "eva" &&
        start.value() != "orthogonal") {
        throw config.unsupported("init_lora_weights");
    }
}

double scaleOf(const Config& config, const std::string& module, std::int64_t rank) {
    double alpha = config.number("lora_alpha", 8);
    const Config patterns = config.section("alpha_pattern");
    for (const std::string& pattern : patterns.keys()) {
        const Result<bool> matches = attempt(
            [&] { return std::regex_match(module, std::regex("(.*\\.)?(" + pattern + ")")); });
        if (!matches.ok()) {
            throw config.unsupported("alpha_pattern");
        }
        if (matches.value()) {
            alpha = patterns.number(pattern, alpha);
            break;
        }
    }
    const auto count = static_cast<double>(rank);
    return alpha / (config.flag("use_rslora", false) ? std::sqrt(count) : count);
}

/// Removes it from the list, and reads it as a matrix; undefined if it is not there.
at::Tensor take(StoredTensors& tensors, const std::string& name) {
    const auto node = tensors.extract(name);
    if (node.empty()) {
        return {};
    }
    const StoredTensor& stored = node.mapped();
    const at::Tensor tensor = at::empty(stored.shape, stored.checkedType(name));
    if (tensor.dim() == 0 || tensor.numel() == 0) {
        throw damaged(stored.file, std::format("gives the tensor {} no rows", name));
    }
    stored.readRows(0, tensor);
    return tensor.to(at::kFloat).view({tensor.size(0), -1});
}

std::string without(std::string name, std::string_view part) {
    const std::size_t at = name.find(part);
    return at == std::string::npos ? name : name.erase(at, part.size());
}

} // namespace

at::Tensor LowRankUpdate::appliedTo(const at::Tensor& rows, std::int64_t first) const {
    const std::int64_t count = rows.size(0);
    const at::Tensor sum =
        rows.to(at::kFloat).flatten(1).addmm(left.narrow(0, first, count), right);
    if (lengths.defined()) {
        sum.mul_(lengths.narrow(0, first, count).div(at::linalg_vector_norm(sum, 2, 1, true)));
    }
    return sum.view(rows.sizes());
}

bool Change::fits(at::IntArrayRef shape) const {
    if (replacement && !shape.equals(replacement->shape)) {
        return false;
    }
    return !update || (shape.size() > 1 && update->left.size(0) == shape[0] &&
                       update->right.size(1) == c10::multiply_integers(shape.slice(1)));
}

std::map<std::string, Change> readAdapter(const fs::path& folder) {
    const Config config = Config::read(folder / "adapter_config.json");
    requirePlainLora(config);
    StoredTensors tensors;
    for (const auto& [name, stored] : listTensors(adapterFilesOf(folder))) {
        tensors[without(without(name, "base_model.model."), ".base_layer")] = stored;
    }

    std::map<std::string, Change> changes;
    while (!tensors.empty()) {
        const auto [name, stored] = *tensors.begin();
        const std::size_t mark = name.find(".lora_");
        if (mark == std::string::npos) {
            changes[name].replacement = stored;
            tensors.erase(name);
            continue;
        }
        const std::string module = name.substr(0, mark);
        const bool table = tensors.contains(module + ".lora_embedding_A");
        const at::Tensor a =
            take(tensors, module + (table ? ".lora_embedding_A" : ".lora_A.weight"));
        const at::Tensor b =
            take(tensors, module + (table ? ".lora_embedding_B" : ".lora_B.weight"));
        const at::Tensor lengths =
            table ? at::Tensor() : take(tensors, module + ".lora_magnitude_vector");
        if (!a.defined() || !b.defined() || a.size(0) != b.size(1) ||
            lengths.defined() != config.flag("use_dora", false) ||
            (lengths.defined() && lengths.numel() != b.size(0))) {
            throw Error(std::format("In {}, the tensor {} is not part of a LoRA that this version "
                                    "can merge.",
                                    stored.file.string(), name),
                        "Merge the adapter in PEFT, and give the merged model.");
        }
        changes[module + ".weight"].update =
            LowRankUpdate{(table ? a.t() : b).mul(scaleOf(config, module, a.size(0))),
                          table ? b.t() : a, lengths.defined() ? lengths.view({-1, 1}) : lengths};
    }
    if (changes.empty()) {
        throw Error(std::format("The adapter in {} holds no tensor.", folder.string()),
                    "Save it again. A trainer that shards the model may have left it empty.");
    }
    return changes;
}

} // namespace cebag::engine
