#pragma once

#include "core/extension/registry.h"
#include "plugins/datasets/readers.h"
#include "tests/support/support.h"

namespace cebag::test {

inline Registry datasetReaders() {
    return {.datasets = {datasets::vqaRad(), datasets::slake(), datasets::pathVqa(),
                         datasets::ownTable()}};
}

/// Empty if none recognises it.
inline std::string readerOf(const std::filesystem::path& path) {
    const Registry registry = datasetReaders();
    const DatasetReader* reader = registry.findReader(path);
    return reader ? reader->name() : "";
}

inline Dataset readDataset(const std::filesystem::path& path, const DatasetOptions& options = {}) {
    return datasetReaders().readDataset(path, options);
}

/// Each as "2 It has no question."
inline QStringList skippedIn(const Dataset& dataset) {
    QStringList rows;
    for (const SkippedRow& row : dataset.skipped) {
        rows << QString("%1 %2").arg(row.row).arg(row.reason.c_str());
    }
    return rows;
}

/// A dataset as datasets_references.py has laid it out.
inline std::filesystem::path laidOut(const std::string& name) {
    return reference("datasets/" + name);
}

} // namespace cebag::test
