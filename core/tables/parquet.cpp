#include "core/tables/formats.h"
#include "core/tables/grid.h"
#include "core/tables/parquet_file.h"
#include "core/tables/tally.h"

#include <QUtf8StringView>

#include <arrow/util/key_value_metadata.h>
#include <nlohmann/json.hpp>
#include <parquet/column_reader.h>
#include <parquet/exception.h>
#include <parquet/file_reader.h>
#include <parquet/statistics.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <map>

namespace cebag::tables {

namespace {

/// Up to this size of a file's images, they are read once in passing, so that rows with the same
/// image can share one source. The hub's copies of the published datasets are below it.
constexpr std::int64_t scanLimit = 128'000'000;

bool holdsImages(const parquet::ColumnDescriptor& leaf) {
    return leaf.physical_type() == parquet::Type::BYTE_ARRAY && leaf.logical_type()->is_none();
}

/// Dates and decimals are stored as integers that would mislead.
bool isPlain(const parquet::ColumnDescriptor& leaf) {
    const parquet::LogicalType& type = *leaf.logical_type();
    return type.is_none() || type.is_string() || type.is_int() || type.is_enum() ||
           type.is_JSON() || type.is_null();
}

/// The names down to the leaf, less those that only wrap a list. The hub stores an image as a pair
/// of `bytes` and `path`, which make one column.
std::string headerOf(const parquet::ColumnDescriptor& leaf) {
    std::string header;
    for (const auto path = leaf.path(); const std::string& name : path->ToDotVector()) {
        constexpr std::array wrappers{"list", "element", "item", "bytes", "path"};
        if (header.empty() || std::ranges::count(wrappers, name) == 0) {
            header += (header.empty() ? "" : ".") + name;
        }
    }
    return header;
}

/// Calls `onValue(row, index, value, repeated)` for the values that are not null, where `repeated`
/// says for certain that it is the same as the last. Rows and indices count within the group.
/// `onGap(row)` is called for each null among the items of a list.
template <typename Type, typename OnValue>
void forEachValue(parquet::ColumnReader& column, std::int64_t rows, const OnValue& onValue,
                  const std::function<void(std::int64_t)>& onGap = {}) {
    const parquet::ColumnDescriptor& leaf = *column.descr();
    const bool gaps = onGap && leaf.max_repetition_level() > 0 && leaf.schema_node()->is_optional();
    constexpr std::size_t batch = 1024;
    auto& reader = static_cast<parquet::TypedColumnReader<Type>&>(column);
    std::array<std::int16_t, batch> definitions{};
    std::array<std::int16_t, batch> repetitions{};
    std::array<typename Type::c_type, batch> values{};
    std::int64_t row = -1;
    for (std::int64_t index = 0; reader.HasNext();) {
        std::int64_t present = 0;
        const auto levels = static_cast<std::size_t>(reader.ReadBatch(
            batch, definitions.data(), repetitions.data(), values.data(), &present));
        for (std::size_t level = 0, next = 0; level < levels; ++level, ++index) {
            row += repetitions[level] == 0 ? 1 : 0;
            if (row < 0 || row >= rows) {
                throw parquet::ParquetException("A column has more rows than its group");
            }
            if (definitions[level] == leaf.max_definition_level()) {
                onValue(row, index, values[next], next > 0 && values[next] == values[next - 1]);
                ++next;
            } else if (gaps && definitions[level] + 1 == leaf.max_definition_level()) {
                onGap(row);
            }
        }
    }
}

/// Lengthens a JSON list, or starts one in an empty cell.
void addItem(std::string& list, std::string_view item, bool isText) {
    if (list.empty()) {
        list = "[";
    } else {
        list.back() = ',';
    }
    if (isText) {
        list += nlohmann::json(item).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
    } else {
        list += item.empty() || item.ends_with("inf") ? "null" : item;
    }
    list += ']';
}

class Reader {
public:
    Reader(const File& file, const TableOptions& options)
        : file_(std::make_shared<ParquetFile>(file)),
          tally_(file, options.stop),
          listsAsJson_(options.listsAsJson) {}

    Table read(bool glance) && {
        try {
            const auto reader = file_->open();
            const auto footer = reader->metadata();
            findColumns(*footer);
            if (const auto& metadata = footer->key_value_metadata()) {
                for (std::int64_t index = 0; index < metadata->size(); ++index) {
                    table_.metadata[metadata->key(index)] = metadata->value(index);
                }
            }
            for (group_ = 0; !glance && group_ < footer->num_row_groups(); ++group_) {
                readGroup(*reader->RowGroup(group_));
            }
        } catch (const parquet::ParquetException& cause) {
            throw file_->damaged(cause);
        }
        std::erase_if(table_.rows,
                      [](const Row& row) { return isEmpty(row) && row.images.empty(); });
        return std::move(table_);
    }

private:
    void findColumns(const parquet::FileMetaData& footer) {
        tally_.checkColumns(static_cast<std::uintmax_t>(footer.num_columns()));
        std::map<std::string, std::size_t> columns;
        for (int leaf = 0; leaf < footer.num_columns(); ++leaf) {
            const parquet::ColumnDescriptor& descriptor = *footer.schema()->Column(leaf);
            tally_.checkNesting(descriptor.path()->ToDotVector().size());
            if (!isPlain(descriptor)) {
                continue;
            }
            const auto [column, isNew] = columns.try_emplace(headerOf(descriptor), columns.size());
            if (isNew) {
                table_.headers.push_back(column->first);
            }
            columnOfLeaf_[leaf] = column->second;
            for (int group = 0; holdsImages(descriptor) && group < footer.num_row_groups();
                 ++group) {
                imageBytes_ += footer.RowGroup(group)->ColumnChunk(leaf)->total_compressed_size();
            }
        }
    }

    void readGroup(parquet::RowGroupReader& group) {
        rows_ = group.metadata()->num_rows();
        tally_.addRows(static_cast<std::uintmax_t>(rows_));
        tally_.addCells(static_cast<std::uintmax_t>(rows_) * table_.headers.size());
        firstRow_ = table_.rows.size();
        for (std::int64_t row = 0; row < rows_; ++row) {
            table_.rows.push_back(
                {table_.rows.size() + 1, std::vector<std::string>(table_.headers.size())});
        }
        for (const auto& [leaf, column] : columnOfLeaf_) {
            if (holdsImages(*group.metadata()->schema()->Column(leaf))) {
                readImages(group, leaf, column);
            } else {
                readCells(*group.Column(leaf), column);
            }
        }
    }

    Row& rowAt(std::int64_t row) { return table_.rows[firstRow_ + static_cast<std::size_t>(row)]; }

    void readCells(parquet::ColumnReader& reader, std::size_t column) {
        const bool asJson = listsAsJson_ && reader.descr()->max_repetition_level() > 0;
        const auto add = [&](std::int64_t row, std::string_view text, bool isText) {
            tally_.addCells(0, text.size() + itemSeparator.size());
            std::string& cell = rowAt(row).cells[column];
            if (asJson) {
                addItem(cell, text, isText);
            } else {
                cell.append(cell.empty() ? "" : itemSeparator).append(text);
            }
            if (!QUtf8StringView(text).isValidUtf8()) {
                rowAt(row).fault = "Its text is not valid UTF-8.";
            }
        };
        const auto onGap = [&](std::int64_t row) {
            if (asJson) {
                add(row, "", false);
            }
        };
        const auto readAs = [&]<typename Type>(Type /*type*/, const auto& textOf) {
            const auto onValue = [&](std::int64_t row, auto, const auto& value, bool) {
                add(row, textOf(value), std::is_same_v<Type, parquet::ByteArrayType>);
            };
            forEachValue<Type>(reader, rows_, onValue, onGap);
        };
        const auto plain = [](auto value) { return std::format("{}", value); };
        switch (reader.type()) {
        case parquet::Type::BYTE_ARRAY:
            readAs(parquet::ByteArrayType(), [](auto value) { return std::string_view(value); });
            break;
        case parquet::Type::BOOLEAN:
            readAs(parquet::BooleanType(), plain);
            break;
        case parquet::Type::INT32:
            readAs(parquet::Int32Type(), plain);
            break;
        case parquet::Type::INT64:
            readAs(parquet::Int64Type(), plain);
            break;
        case parquet::Type::FLOAT:
            // As a double, 0.1 would gain digits.
            readAs(parquet::FloatType(),
                   [&](float value) { return std::isnan(value) ? "" : plain(value); });
            break;
        case parquet::Type::DOUBLE:
            readAs(parquet::DoubleType(), numberText);
            break;
        default:
            break;
        }
    }

    Source newImage(std::int64_t row, const ParquetFile::Position& position) {
        const Row& owner = rowAt(row);
        return file_->image(
            position, owner.images.empty()
                          ? std::format("row {}", owner.number)
                          : std::format("row {}, image {}", owner.number, owner.images.size() + 1));
    }

    void readImages(parquet::RowGroupReader& group, int leaf, std::size_t column) {
        const auto statistics = group.metadata()->ColumnChunk(leaf)->statistics();
        const bool oneInEachRow =
            group.metadata()->schema()->Column(leaf)->max_repetition_level() == 0 && statistics &&
            statistics->HasNullCount() && statistics->null_count() == 0;
        if (oneInEachRow && imageBytes_ > scanLimit) {
            for (std::int64_t row = 0; row < rows_; ++row) {
                rowAt(row).images.push_back({column, newImage(row, {group_, leaf, row})});
            }
            return;
        }
        Source* source = nullptr;
        forEachValue<parquet::ByteArrayType>(
            *group.Column(leaf), rows_,
            [&](std::int64_t row, std::int64_t index, const parquet::ByteArray& value,
                bool repeated) {
                const std::string_view bytes(value);
                tally_.addCells(1);
                if (!repeated) {
                    source = &images_[{bytes.size(), std::hash<std::string_view>()(bytes)}];
                }
                if (!*source) {
                    *source = newImage(row, {group_, leaf, index});
                }
                rowAt(row).images.push_back({column, *source});
            });
    }

    std::shared_ptr<ParquetFile> file_;
    Tally tally_;
    bool listsAsJson_;
    Table table_;
    std::map<int, std::size_t> columnOfLeaf_;
    std::int64_t imageBytes_ = 0;
    std::map<std::pair<std::size_t, std::size_t>, Source> images_; ///< By size and hash.

    // The row group at hand.
    int group_ = 0;
    std::size_t firstRow_ = 0;
    std::int64_t rows_ = 0;
};

} // namespace

Table readParquet(const File& file, const TableOptions& options) {
    return Reader(file, options).read(options.glance);
}

} // namespace cebag::tables
