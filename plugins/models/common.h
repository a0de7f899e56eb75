#pragma once

#include "core/extension/model_family.h"
#include "core/json/config.h"

/// The parts of a Hugging Face folder that are alike in all families. Where transformers 4 and 5
/// spell or place something differently, both are read.
namespace cebag::models {

/// Throws an Error if the key is there with another value.
void requireSetting(const Config& config, const char* key, const std::string& value);

Activation activationOf(const Config& config, const std::string& key, const std::string& fallback);

/// The frequencies of RoPE, from a section that names their type. `theta` stands in for its own.
LayerSpec ropeOf(const Config& rope, double theta);

/// The sizes of a decoder; `defaults` stands in for what the section leaves out, and 0 there means
/// that it follows from the others.
TextSpec textSpec(const Config& text, TextSpec defaults, int layers);

/// A Llama, Mistral or Qwen2 decoder with transformers' defaults, less the names of its tensors.
TextSpec llamaSpec(const Config& text, const std::string& type = "llama");

/// For models of a few billion weights, on which the batch's own memory begins to count.
inline constexpr std::size_t largeModelsBatch = 700'000'000;

/// From the names that transformers 5 and PEFT give the parts of a model with a tower, to those on
/// the hub.
std::vector<Rename> towerRenames();

/// The sizes of a vision transformer; `defaults` stands in for what the section leaves out.
VisionSpec visionSpec(const Config& vision, VisionSpec defaults);

/// Empty if the folder has none, unless it is `required`.
Config imageProcessorOf(const std::filesystem::path& folder, bool required = false);
Filter filterOf(const Config& processor, Filter fallback);
/// Sets the spec's mean and deviation, where the processor states them.
void readNormalisation(const Config& processor, VisionSpec& spec);

/// The checkpoint's Jinja template, as text; empty if it has none.
std::string chatTemplateOf(const std::filesystem::path& folder);

/// The ids on which the checkpoint says that generation ends.
Ids stopIdsOf(const std::filesystem::path& folder);

} // namespace cebag::models
