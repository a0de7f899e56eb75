#pragma once

#include "core/engine/engine.h"

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

/// The checkpoints with random weights that oracle/engine_references.py saves.
namespace cebag::test {

/// How far float32 results may lie apart, in nats, when only the order of their sums differs.
inline constexpr double float32Tolerance = 2e-4;

/// A prompt, and what transformers made of it in float32.
struct TinyCase {
    Prompt prompt;
    std::vector<Token> greedy;
    std::vector<Token> given;
    std::vector<Token> givenInBfloat16; ///< Shows how much that type may cost.
};

std::filesystem::path tinyFolder(const std::string& name);
/// The first has one view and the last has none.
std::vector<TinyCase> tinyCases(const std::string& name);
ModelSpec tinySpec(const std::string& name);

/// Reads the configuration in `folder` as the program does.
ModelSpec specIn(const std::filesystem::path& folder);

/// On one thread, because the models are too small to gain from more.
std::unique_ptr<Decoder> load(const ModelSpec& spec, const std::filesystem::path& folder,
                              engine::Precision precision = engine::Precision::Float32);
std::unique_ptr<Decoder> loadTiny(const std::string& name,
                                  engine::Precision precision = engine::Precision::Float32);

/// Whether libtorch does all the arithmetic, so that there is no int8.
bool portable();

/// Throws the sequence's error, if it has one.
Pass runAlone(Decoder& decoder, const Sequence& sequence);

Ids idsOf(std::span<const Token> tokens);

/// The largest difference in log-probability or entropy; infinite if the ids differ.
double distance(std::span<const Token> left, std::span<const Token> right);

} // namespace cebag::test
