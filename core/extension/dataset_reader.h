#pragma once

#include "core/domain/case.h"

#include <filesystem>
#include <string>

namespace cebag {

/// Reads one dataset as its authors publish it.
class DatasetReader {
public:
    virtual ~DatasetReader() = default;

    virtual std::string name() const = 0;
    /// A quick look at the names in a folder, or at one file's.
    virtual bool recognises(const std::filesystem::path& path) const = 0;
    /// Lists the cases without reading an image. A bad row is skipped, with its reason.
    virtual Dataset read(const std::filesystem::path& path) const = 0;
};

} // namespace cebag
