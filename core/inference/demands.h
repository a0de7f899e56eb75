#pragma once

#include "core/inference/catalogue.h"
#include "core/inference/model_source.h"
#include "core/inference/resident.h"

/// How much memory a model will take, known before its weights are read or even fetched.
namespace cebag {

/// From its config.json. Throws an Error if no family takes it and it is no NLI or sentence
/// model.
Demand demandOf(const ModelSource& source, const Registry& registry,
                const engine::Options& options);
Demand demandOf(const CatalogueEntry& entry, const engine::Options& options);

/// As engine::resolve(), but where `auto` would take float32 for its speed and the model does not
/// fit in that, it takes bfloat16.
engine::Options resolvedFor(const ModelSource& source, const Registry& registry,
                            const engine::Options& options);
engine::Options resolvedFor(const CatalogueEntry& entry, const engine::Options& options);

/// "about 9.9 GB of memory in bfloat16, and 21 GB is free".
std::string describe(const Demand& demand, const engine::Options& options);

/// Not loaded yet.
std::unique_ptr<Resident<Decoder>> residentDecoder(const ModelSource& source, const ModelSpec& spec,
                                                   const engine::Options& options);

} // namespace cebag
