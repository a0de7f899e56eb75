#include "core/inference/demands.h"

#include "core/domain/bytes.h"
#include "core/inference/embedder.h"
#include "core/inference/nli.h"

#include <format>

namespace cebag {

namespace {

Demand demandOf(const ModelSource& source, const ModelSpec& spec, const engine::Options& options) {
    Demand demand{source.name, engine::footprintOf(spec, engine::resolve(options))};
    if (!source.adapter.empty()) {
        // It may bring a head of its own, and its updates are held while the model loads.
        for (const std::filesystem::path& file : engine::adapterFilesOf(source.adapter)) {
            demand.footprint.weights += std::filesystem::file_size(file);
        }
    }
    return demand;
}

engine::Options fitted(const engine::Options& options, const std::function<Demand()>& demand) {
    engine::Options resolved = engine::resolve(options);
    if (options.precision == engine::Precision::Auto &&
        resolved.precision == engine::Precision::Float32 &&
        !fitTogether(std::array{demand()}, resolved)) {
        resolved.precision = engine::Precision::Bfloat16;
    }
    return resolved;
}

} // namespace

Demand demandOf(const ModelSource& source, const Registry& registry,
                const engine::Options& options) {
    if (hasNliArchitecture(source.folder)) {
        return {source.name,
                engine::footprintOf(describeNli(source.folder).network, engine::resolve(options))};
    }
    if (hasEmbedderArchitecture(source.folder)) {
        return {source.name,
                engine::footprintOf(describeEmbedder(source.folder), engine::resolve(options))};
    }
    return demandOf(source, registry.familyOf(source.folder).networkOf(source.folder), options);
}

Demand demandOf(const CatalogueEntry& entry, const engine::Options& options) {
    return {entry.id, engine::footprintOf(entry.bytes / 2, engine::resolve(options))};
}

engine::Options resolvedFor(const ModelSource& source, const Registry& registry,
                            const engine::Options& options) {
    return fitted(options, [&] { return demandOf(source, registry, options); });
}

engine::Options resolvedFor(const CatalogueEntry& entry, const engine::Options& options) {
    return fitted(options, [&] { return demandOf(entry, options); });
}

std::string describe(const Demand& demand, const engine::Options& options) {
    const std::optional<std::uintmax_t> room = roomOn(options);
    return std::format("about {} of memory in {}{}", formatBytes(demand.footprint.total()),
                       nameOf(engine::resolve(options).precision),
                       room ? std::format(", and {} is free", formatBytes(*room)) : "");
}

std::unique_ptr<Resident<Decoder>> residentDecoder(const ModelSource& source, const ModelSpec& spec,
                                                   const engine::Options& options) {
    return std::make_unique<Resident<Decoder>>(
        demandOf(source, spec, options), options,
        [=](const engine::OnLoadProgress& onProgress, const std::stop_token& stop) {
            return engine::loadDecoder(spec, source.folder, options, onProgress, stop,
                                       source.adapter);
        });
}

} // namespace cebag
