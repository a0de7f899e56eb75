#pragma once

#include "core/domain/image_source.h"
#include "core/identity/own_ids.h"

#include <filesystem>
#include <functional>
#include <set>
#include <stop_token>
#include <string>

namespace cebag {

/// Where this machine has the images that exports name by id. It is the only place where their
/// paths and the user's own ids are written, and only its owner can read it. Safe to use from any
/// thread or process.
class ImageIndex {
public:
    explicit ImageIndex(std::filesystem::path folder) : folder_(std::move(folder)) {}

    /// In the user's data folder.
    static ImageIndex standard();

    const std::filesystem::path& folder() const { return folder_; }
    /// The same, once it is there and is its owner's alone.
    const std::filesystem::path& madeFolder() const;

    /// Decodes the image and returns its id. One that has no path, such as a table's cell, is
    /// copied. If it cannot be read now, its `earlier` id is recorded and returned, or else
    /// nothing.
    std::string add(const Source& source, const std::string& earlier = {}) const;

    /// The same for an image whose id has just been taken.
    void remember(const std::string& id, const Source& source) const;

    /// Keeps what the user's table calls a run's cases, under `key` or else a new one. Returns it.
    std::string rememberOwnIds(const OwnIds& ids, std::string key = {}) const;
    /// Empty if this machine has none.
    OwnIds ownIds(const std::string& key) const;

    /// A run holds only a passage's id, since a report may name its patient.
    void rememberPassages(const Passages& passages) const;
    /// Empty if this machine has none of that id.
    std::string passage(const std::string& id) const;
    /// Those that it has.
    Passages passages(const std::set<std::string>& ids) const;

    /// A run holds only a name for a model or a library, which does not say where it is.
    void rememberPlace(const std::string& name, const std::string& location) const;
    /// The folder that last went by the name, or else the name.
    std::string placeNamed(const std::string& name) const;

    /// What `compute` gave when the file last had this size and time; else it is called.
    std::string hashOf(const std::filesystem::path& file,
                       const std::function<std::string()>& compute) const;

    /// Null if the id is unknown, or its file has gone or now holds other pixels.
    Source find(const std::string& id) const;

    /// For DatasetOptions::findById. At the first id that find() does not know, it decodes the
    /// images under `elsewhere`, unless that is empty, to look for their ids.
    std::function<Source(const std::string&)> finder(std::filesystem::path elsewhere,
                                                     std::stop_token stop) const;

private:
    void record(const std::string& id, const ImageSource& source, bool verified) const;
    void write(const std::string& name, const std::string& bytes) const;

    std::filesystem::path folder_;
};

} // namespace cebag
