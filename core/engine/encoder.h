#pragma once

#include "core/domain/encoding.h"
#include "core/engine/engine.h"

namespace cebag::engine {

/// Loads the weights in `folder`, checking each tensor against the spec.
std::unique_ptr<Encoder> loadEncoder(const EncoderSpec& spec, const std::filesystem::path& folder,
                                     const Options& options, std::stop_token stop);

} // namespace cebag::engine
