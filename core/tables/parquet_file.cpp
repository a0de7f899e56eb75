#include "core/tables/parquet_file.h"

#include "core/domain/recent.h"

#include <arrow/buffer.h>
#include <arrow/io/file.h>
#include <arrow/io/memory.h>
#include <arrow/memory_pool.h>
#include <parquet/column_reader.h>
#include <parquet/exception.h>
#include <parquet/file_reader.h>

#include <format>
#include <mutex>

namespace cebag::tables {

namespace {

/// A file in a zip cannot be read from its middle, and inflating it for each image would take too
/// long, so the latest few stay in memory.
std::shared_ptr<arrow::Buffer> inflated(const std::shared_ptr<ParquetFile>& key, const File& file) {
    static std::mutex mutex;
    static Recent<std::shared_ptr<ParquetFile>, std::shared_ptr<arrow::Buffer>> recent(128'000'000);
    const std::scoped_lock lock(mutex);
    if (const auto found = recent.find(key)) {
        return *found;
    }
    auto bytes = arrow::Buffer::FromString(file.read(1'000'000'000));
    recent.add(key, bytes, static_cast<std::size_t>(bytes->size()));
    return bytes;
}

} // namespace

std::unique_ptr<parquet::ParquetFileReader> ParquetFile::open() {
    std::shared_ptr<arrow::io::RandomAccessFile> source;
    if (file_.isInZip()) {
        source = std::make_shared<arrow::io::BufferReader>(inflated(shared_from_this(), file_));
    } else {
        file_.readStart(1); // For its message, if the file is missing or forbidden.
        PARQUET_ASSIGN_OR_THROW(source, arrow::io::ReadableFile::Open(file_.path().string()));
    }
    PARQUET_ASSIGN_OR_THROW(const std::int64_t size, source->GetSize());
    if (footer_ && size != size_) {
        throw Error(std::format("{} has changed since it was opened.", file_.path().string()),
                    "Open it again.");
    }
    // A page at a time, in memory that goes back to the system: a column may hold gigabytes.
    parquet::ReaderProperties properties(arrow::system_memory_pool());
    properties.enable_buffered_stream();
    properties.set_page_checksum_verification(true);
    auto reader = parquet::ParquetFileReader::Open(source, properties, footer_);
    if (!footer_) {
        footer_ = reader->metadata();
        size_ = size;
    }
    return reader;
}

Source ParquetFile::image(const Position& position, const std::string& description) {
    return std::make_shared<const ImageSource>(
        ImageSource{std::format("{}, {}", file_.path().string(), description),
                    [self = shared_from_this(), position] { return self->bytesAt(position); }});
}

std::string ParquetFile::bytesAt(const Position& position) {
    try {
        const auto reader = open();
        const auto column = std::static_pointer_cast<parquet::ByteArrayReader>(
            reader->RowGroup(position.group)->Column(position.leaf));
        column->Skip(position.index);
        parquet::ByteArray value;
        std::int16_t definition = 0;
        std::int16_t repetition = 0;
        std::int64_t count = 0;
        column->ReadBatch(1, &definition, &repetition, &value, &count);
        return std::string(std::string_view(value));
    } catch (const parquet::ParquetException& cause) {
        throw damaged(cause);
    }
}

Error ParquetFile::damaged(const std::exception& cause) const {
    const std::string_view words = cause.what();
    return {std::format("{} is not a parquet file, or is cut short or damaged ({}).",
                        file_.path().string(), words.substr(0, words.find_first_of(".\n"))),
            "Copy or download it again. In a git clone, run 'git lfs pull'."};
}

} // namespace cebag::tables
