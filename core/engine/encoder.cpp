#include "core/engine/encoder.h"

#include "core/engine/bert.h"
#include "core/engine/costs.h"
#include "core/engine/deberta.h"

#include <c10/core/InferenceMode.h>

#include <algorithm>
#include <cmath>
#include <format>
#include <map>
#include <stdexcept>

namespace cebag::engine {

namespace {

/// Enough for matrix products at full speed, and few enough for the activations to stay in cache.
constexpr std::size_t batchRows = 1024;

struct LongestFirst {
    bool operator()(const Ids& left, const Ids& right) const {
        return left.size() == right.size() ? left < right : left.size() > right.size();
    }
};

/// Runs each distinct input once, in batches of like length.
template <typename Network>
class BatchEncoder : public Encoder {
public:
    BatchEncoder(const EncoderSpec& spec, const LayerReader& model)
        : network_(spec, model), placement_(model.placement()) {}

    std::vector<Result<Encoded>> run(std::span<const Ids> inputs,
                                     const std::stop_token& stop) override {
        const c10::InferenceMode inference;
        std::vector<Result<Encoded>> results(inputs.size(), Encoded());
        std::map<Ids, std::vector<std::size_t>, LongestFirst> askers;
        for (std::size_t index = 0; index < inputs.size(); ++index) {
            try {
                check(inputs[index]);
                askers[inputs[index]].push_back(index);
            } catch (const Error& error) {
                results[index] = error;
            }
        }
        std::size_t rows = batchRows; // Halved whenever the device runs out of memory.
        for (auto next = askers.begin(); next != askers.end();) {
            const std::size_t room = std::max<std::size_t>(1, rows / next->first.size());
            std::vector<Ids> batch;
            for (auto entry = next; entry != askers.end() && batch.size() < room; ++entry) {
                batch.push_back(entry->first);
            }
            at::Tensor outputs;
            try {
                outputs = network_.outputs(batch, stop).cpu();
            } catch (const c10::OutOfMemoryError&) {
                if (batch.size() == 1) {
                    throw outOfMemory(placement_, "to compare two texts");
                }
                rows = batch.size() / 2 * batch.front().size();
                continue;
            }
            for (const at::Tensor& row : outputs.unbind()) {
                const auto* values = row.const_data_ptr<float>();
                for (const std::size_t index : (next++)->second) {
                    results[index] = ifFinite({values, values + row.numel()});
                }
            }
        }
        return results;
    }

private:
    void check(const Ids& ids) const {
        const EncoderSpec& spec = network_.spec();
        if (ids.empty()) {
            throw std::invalid_argument("An encoder's input has no token.");
        }
        if (std::ssize(ids) > spec.context) {
            throw Error(std::format("The texts have {} tokens, but the model's context holds {}.",
                                    ids.size(), spec.context),
                        "Shorten them.");
        }
        requireKnown(ids, spec.vocabulary);
    }

    static Result<Encoded> ifFinite(const Encoded& outputs) {
        if (std::ranges::all_of(outputs, [](float value) { return std::isfinite(value); })) {
            return outputs;
        }
        return Error("The model gave a value that is not a finite number.",
                     "Try float32; if that fails too, the weights are damaged.");
    }

    Network network_;
    Placement placement_;
};

} // namespace

std::unique_ptr<Encoder> loadEncoder(const EncoderSpec& spec, const std::filesystem::path& folder,
                                     const Options& options, std::stop_token stop) {
    Placement placement = adopt(options);
    placement.quantised = false; // It is small, and labels should not depend on that choice.
    const c10::InferenceMode inference;
    Checkpoint checkpoint(folder, {}, std::move(stop));
    auto encoder = loadedOn(placement, [&]() -> std::unique_ptr<Encoder> {
        const LayerReader model(checkpoint, placement);
        if (spec.kind == EncoderSpec::Kind::Bert) {
            return std::make_unique<BatchEncoder<Bert>>(spec, model);
        }
        return std::make_unique<BatchEncoder<Deberta>>(spec, model);
    });
    checkpoint.requireAllTaken(spec.unusedTensors);
    return encoder;
}

} // namespace cebag::engine
