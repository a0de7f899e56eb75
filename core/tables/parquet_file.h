#pragma once

#include "core/files/file.h"

#include <cstdint>
#include <exception>
#include <memory>
#include <string>

namespace parquet {
class FileMetaData;
class ParquetFileReader;
} // namespace parquet

namespace cebag::tables {

/// A parquet file that is opened anew for each read, so threads share nothing and none stays open.
class ParquetFile : public std::enable_shared_from_this<ParquetFile> {
public:
    struct Position {
        int group = 0;
        int leaf = 0;
        std::int64_t index = 0; ///< Among the leaf's values in that group, nulls included.
    };

    explicit ParquetFile(File file) : file_(std::move(file)) {}

    /// The first call, which reads the footer, must precede all other use.
    std::unique_ptr<parquet::ParquetFileReader> open();

    /// Its name is the file's and then `description`.
    Source image(const Position& position, const std::string& description);

    Error damaged(const std::exception& cause) const;

private:
    std::string bytesAt(const Position& position);

    File file_;
    std::shared_ptr<parquet::FileMetaData> footer_;
    std::int64_t size_ = 0;
};

} // namespace cebag::tables
