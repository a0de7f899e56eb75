#pragma once

#include "core/domain/case.h"
#include "core/domain/error.h"

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

namespace cebag {

/// What a user's table leaves open.
struct DatasetOptions {
    /// From a role ("image", "question", "reference", "id", "frame", "window", "split", "patient",
    /// "type", "answer") to its column's header, or to "" for none. Roles left out are found by
    /// their usual names, except "answer".
    std::map<std::string, std::string> columns;
    /// Where to look for images, before the table's own folder. Empty for nowhere else.
    std::filesystem::path images;
    /// Asked first about each image that a table names. Null unless that is the id of a known
    /// image.
    std::function<Source(const std::string&)> findById;
    std::stop_token stop;
    /// Of a workbook with questions in several. Empty for the only one that has them.
    std::string sheet;
    /// The evidence that a saved question names by its id. Empty if it is unknown.
    std::function<std::string(const std::string&)> passageById;
};

/// A table whose headers do not settle which column is which. DatasetOptions::columns does.
class UnclearColumns : public Error {
public:
    struct Preview {
        std::vector<std::string> headers;
        std::vector<std::vector<std::string>> rows; ///< The first few.
        std::map<std::string, std::string> guesses; ///< As in DatasetOptions::columns.
    };

    UnclearColumns(const std::string& cause, const std::string& nextStep, Preview preview)
        : Error(cause, nextStep), preview_(std::make_shared<const Preview>(std::move(preview))) {}

    const Preview& preview() const { return *preview_; }

private:
    std::shared_ptr<const Preview> preview_;
};

/// Reads one dataset as its authors publish it, or one kind of users' own.
class DatasetReader {
public:
    virtual ~DatasetReader() = default;

    virtual std::string name() const = 0;
    /// Empty if it is not on the hub.
    virtual std::string hubId() const = 0;
    /// A quick look at a file, or at the names near the top of a folder or a zip.
    virtual bool recognises(const std::filesystem::path& path) const = 0;
    /// Lists the cases of every split and language without reading an image. A bad row is skipped,
    /// with its reason.
    virtual Dataset read(const std::filesystem::path& path,
                         const DatasetOptions& options) const = 0;
};

} // namespace cebag
