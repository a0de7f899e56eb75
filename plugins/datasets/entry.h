#pragma once

#include "core/files/file.h"

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cebag::datasets {

class Entry;
using Entries = std::vector<Entry*>;

/// A file or a folder in one tree of all there are, where a zip is a folder too. Only what is asked
/// for is listed, and only once. Functions that look into a zip throw if it is refused.
class Entry {
public:
    /// The top of a new tree, above the root of the file system.
    Entry();
    Entry(Entry& parent, std::string name, bool isFolder, std::optional<File> member = {});
    ~Entry();
    Entry(const Entry&) = delete;
    Entry& operator=(const Entry&) = delete;

    const std::string& name() const { return name_; }
    std::filesystem::path path() const;
    /// The top is its own parent.
    Entry& parent() const { return *parent_; }
    bool isZip() const { return isZip_; }
    bool isFolder() const { return contents_ != nullptr; }
    File file() const;

    /// What is in it, by name, less what is hidden or was left by a file manager or a spreadsheet.
    Entries visible();
    /// Null unless something in it has exactly this name.
    Entry* child(const std::string& name);
    /// What has exactly this name; or else in other letter case; or else with the extension of an
    /// image or a zip added. In a zip, it looks through a folder that wraps all the rest.
    Entries resembling(const std::string& name);

private:
    struct Contents;

    Entry& add(const std::string& name, bool isFolder, const std::optional<File>& member = {});
    void list();
    void listZip();
    Entries inexactly(const std::string& name);

    Entry* parent_;
    std::string name_;
    std::optional<File> member_; ///< Of a zip.
    bool isZip_ = false;
    std::unique_ptr<Contents> contents_;
};

} // namespace cebag::datasets
