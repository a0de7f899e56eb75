#pragma once

#include "plugins/datasets/shards.h"

#include <initializer_list>

namespace cebag::datasets {

/// A public dataset: its authors' lists beside their images, or else the hub's parquet copy.
class PublishedDataset : public DatasetReader {
public:
    bool recognises(const std::filesystem::path& path) const final;
    Dataset read(const std::filesystem::path& path, const DatasetOptions& options) const final;

protected:
    struct ListKind {
        std::string split; ///< Empty if it holds them all.
        int rank = 0;      ///< Of several lists of one split, the lowest is read.
    };

    /// Empty unless the file is one of the dataset's lists. Its name is looked at first.
    virtual std::optional<ListKind> kindOf(const Entry& file) const = 0;
    virtual std::vector<Draft> draftsOf(const Table& list, const Entry& file) const = 0;
    /// A regular expression that the id, a space and the image's name match in every published row.
    virtual std::string publishedForm() const = 0;
    /// What an export may call the image that a published row names so.
    virtual std::string imageNameOf(const std::string& name) const {
        return name.substr(name.rfind('/') + 1);
    }
    virtual bool isParquetOnHub() const { return true; }

    /// The first of these headers that the list has, or else a column that is empty in every row.
    static std::size_t columnIfAny(const Table& list,
                                   std::initializer_list<std::string_view> headers);
    /// The same, but throws if it has none.
    std::size_t column(const Table& list, const Entry& file,
                       std::initializer_list<std::string_view> headers) const;

private:
    Entries listsAt(const Place& place) const;
    std::vector<Shard> hubCopyAt(const Place& place) const;
    bool isNamedIn(Entry& home) const;
};

} // namespace cebag::datasets
