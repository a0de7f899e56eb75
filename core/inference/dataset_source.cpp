#include "core/inference/dataset_source.h"

#include "core/domain/error.h"
#include "core/inference/model_source.h"
#include "core/tables/table.h"
#include "core/text/unicode.h"

#include <format>

namespace cebag {

namespace fs = std::filesystem;

namespace {

/// A path may pass through a zip, and then its reader says whether the rest is there.
bool isPath(const fs::path& path) {
    std::error_code absent;
    for (fs::path above = path; above.has_relative_path(); above = above.parent_path()) {
        if (fs::is_regular_file(above, absent)) {
            return true;
        }
    }
    return fs::is_directory(path, absent);
}

bool couldBeDatasetId(const std::string& text) {
    const bool isFileName = isNamedTable(text) || isNamedZip(text) ||
                            caseFolded(fs::path(text).extension().string()) == ".xls";
    return couldBeOnHub(text) && !isFileName;
}

Error noSuchPath(const std::string& text) {
    return {std::format("There is no file or folder '{}'.", text),
            "Check the path, or give a hub id of the form owner/name."};
}

} // namespace

bool isDatasetOnThisMachine(const std::string& pathOrId, const hub::Settings& settings) {
    return isPath(pathOrId) || hub::findCached(settings, pathOrId, hub::Kind::Dataset);
}

fs::path locateDataset(const std::string& pathOrId, const hub::Settings& settings) {
    if (isPath(pathOrId)) {
        return pathOrId;
    }
    if (const auto cached = hub::findCached(settings, pathOrId, hub::Kind::Dataset)) {
        return *cached;
    }
    if (!couldBeDatasetId(pathOrId)) {
        throw noSuchPath(pathOrId);
    }
    throw Error(
        std::format("'{}' is neither a file, a folder nor a fully downloaded dataset.", pathOrId),
        std::format("Check the name. If it is right, fetch the dataset with 'cebag pull --dataset "
                    "{}' or with --download.",
                    pathOrId));
}

fs::path fetchDataset(const std::string& id, const hub::Settings& settings,
                      const std::function<void(const hub::Progress&)>& onProgress,
                      std::stop_token stop) {
    if (isPath(id)) {
        throw Error(std::format("'{}' is on this machine, so there is nothing to fetch.", id),
                    "Use it as the dataset.");
    }
    if (!couldBeDatasetId(id)) {
        throw noSuchPath(id);
    }
    return hub::download(settings, id, {onProgress}, std::move(stop), hub::Kind::Dataset);
}

} // namespace cebag
