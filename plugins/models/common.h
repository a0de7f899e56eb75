#pragma once

#include "core/extension/model_family.h"
#include "core/json/config.h"

/// The parts of a Hugging Face folder that are alike in all families. Where transformers 4 and 5
/// spell or place something differently, both are read.
namespace cebag::models {

Activation activationOf(const Config& config, const std::string& key, const std::string& fallback);

/// A Llama decoder, with transformers' defaults, less the names of its tensors.
TextSpec llamaSpec(const Config& text);

/// The sizes of a vision transformer; `defaults` stands in for what the section leaves out.
VisionSpec visionSpec(const Config& vision, VisionSpec defaults);

Config imageProcessorOf(const std::filesystem::path& folder);
Filter filterOf(const Config& processor, Filter fallback);
/// Sets the spec's mean and deviation, where the processor states them.
void readNormalisation(const Config& processor, VisionSpec& spec);

/// The checkpoint's Jinja template, as text; empty if it has none.
std::string chatTemplateOf(const std::filesystem::path& folder);

/// The ids on which the checkpoint says that generation ends.
Ids stopIdsOf(const std::filesystem::path& folder);

} // namespace cebag::models
