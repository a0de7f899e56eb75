#include "core/exchange/evidence_table.h"

#include "core/exchange/header_json.h"

#include <arrow/array/builder_binary.h>
#include <arrow/array/builder_nested.h>
#include <arrow/array/builder_primitive.h>
#include <arrow/io/memory.h>
#include <arrow/table.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/arrow/writer.h>
#include <parquet/exception.h>

#include <cmath>
#include <functional>
#include <ranges>
#include <span>

namespace cebag {

namespace {

using Text = arrow::StringBuilder;
using Flag = arrow::BooleanBuilder;
using Whole = arrow::Int32Builder;

template <typename Builder, typename Value>
void append(Builder& builder, const Value& value) {
    if constexpr (std::is_floating_point_v<Value>) {
        PARQUET_THROW_NOT_OK(std::isfinite(value) ? builder.Append(value) : builder.AppendNull());
    } else if constexpr (requires { value.has_value(); }) {
        if (value.has_value()) {
            append(builder, *value);
        } else {
            PARQUET_THROW_NOT_OK(builder.AppendNull());
        }
    } else {
        PARQUET_THROW_NOT_OK(builder.Append(value));
    }
}

class ParquetColumns {
public:
    explicit ParquetColumns(const Run& run) : trials_(run.trials) {}

    template <typename Builder>
    void add(const char* name, const auto& valueOf) {
        Builder builder;
        for (const Trial& trial : trials_) {
            append(builder, std::invoke(valueOf, trial));
        }
        finish(name, builder);
    }

    /// The list is null for a case that has no answer.
    template <typename Builder>
    void addList(const char* name, const auto& itemsOf, const auto& valueOf) {
        const auto items = std::make_shared<Builder>();
        arrow::ListBuilder builder(arrow::default_memory_pool(), items);
        for (const Trial& trial : trials_) {
            PARQUET_THROW_NOT_OK(builder.Append(trial.seen != nullptr));
            if (trial.seen) {
                for (const auto& item : std::invoke(itemsOf, *trial.seen)) {
                    append(*items, std::invoke(valueOf, item));
                }
            }
        }
        finish(name, builder);
    }

    std::string bytes(const std::string& header) const {
        const auto schema =
            arrow::schema(fields_, arrow::key_value_metadata({evidenceMetadataKey}, {header}));
        PARQUET_ASSIGN_OR_THROW(const auto sink, arrow::io::BufferOutputStream::Create());
        PARQUET_THROW_NOT_OK(parquet::arrow::WriteTable(
            *arrow::Table::Make(schema, arrays_), arrow::default_memory_pool(), sink, 16'384,
            parquet::WriterProperties::Builder()
                .compression(parquet::Compression::SNAPPY)
                ->enable_page_checksum()
                ->build(),
            // Without this, the metadata is not written.
            parquet::ArrowWriterProperties::Builder().store_schema()->build()));
        PARQUET_ASSIGN_OR_THROW(const auto buffer, sink->Finish());
        return buffer->ToString();
    }

private:
    void finish(const char* name, arrow::ArrayBuilder& builder) {
        PARQUET_THROW_NOT_OK(builder.Finish(&arrays_.emplace_back()));
        fields_.push_back(arrow::field(name, arrays_.back()->type()));
    }

    std::span<const Trial> trials_;
    arrow::FieldVector fields_;
    arrow::ArrayVector arrays_;
};

void addCases(ParquetColumns& columns) {
    using Maybe = std::optional<std::string_view>;
    columns.add<Text>("id", &Trial::id);
    columns.add<Text>("group", &Trial::group);
    columns.add<Text>("image", &Trial::image);
    columns.add<Text>("question", &Trial::question);
    columns.add<Text>("reference", &Trial::reference);
    columns.add<Flag>("closed", &Trial::closed);
    columns.add<Text>("type", &Trial::type);
    columns.add<Text>("answer", [](const Trial& trial) {
        return trial.seen ? Maybe(trial.seen->evidence.answer) : Maybe();
    });
    columns.add<Text>("stop_reason", [](const Trial& trial) {
        return trial.seen ? Maybe(nameOf(trial.seen->evidence.stop)) : Maybe();
    });
    columns.add<Text>("failure", [](const Trial& trial) {
        return trial.failure.empty() ? Maybe() : Maybe(trial.failure);
    });
}

void addLabels(ParquetColumns& columns, const RunHeader& header) {
    columns.add<Whole>("label", [&](const Trial& trial) {
        return labelOf(header, trial).value_or(Label()).hallucinated;
    });
    columns.add<arrow::DoubleBuilder>("label_score", [&](const Trial& trial) {
        const std::optional<Label> label = labelOf(header, trial);
        return label ? std::optional(label->score) : std::nullopt;
    });
    columns.add<Whole>("labeller_label", [&](const Trial& trial) {
        const Label* label = labellersLabel(header, trial);
        return label == nullptr ? std::nullopt : label->hallucinated;
    });
    columns.add<Whole>("review", &Trial::review);
}

void addTokens(ParquetColumns& columns) {
    const auto tokens = [](const Observation& seen) { return std::span(seen.evidence.tokens); };
    columns.addList<Whole>("token_id", tokens, &AnswerToken::id);
    columns.addList<Text>("token_text", tokens, &AnswerToken::text);
    columns.addList<Flag>("token_stop", tokens, &AnswerToken::stop);
    columns.addList<arrow::FloatBuilder>("logp", tokens, &AnswerToken::logp);
    columns.addList<arrow::FloatBuilder>("logp_text", tokens, &AnswerToken::logpText);
    columns.addList<arrow::FloatBuilder>("entropy", tokens, &AnswerToken::entropy);
    columns.addList<Flag>("scored", tokens, &AnswerToken::scored);
}

/// Empty until the draws have been compared.
std::span<const int> clustersFrom(const Observation& seen, std::size_t first, std::size_t count) {
    return first + count <= seen.clusters.size() ? std::span(seen.clusters).subspan(first, count)
                                                 : std::span<const int>();
}

void addDraws(ParquetColumns& columns) {
    columns.add<Whole>("answer_cluster", [](const Trial& trial) {
        return trial.seen && !trial.seen->clusters.empty() ? std::optional(trial.seen->clusters[0])
                                                           : std::nullopt;
    });
    columns.addList<Text>("draw_text", &Observation::draws, &Draw::text);
    columns.addList<arrow::DoubleBuilder>("draw_mean_logp", &Observation::draws, &Draw::meanLogp);
    columns.addList<Whole>(
        "draw_cluster",
        [](const Observation& seen) { return clustersFrom(seen, 1, seen.draws.size()); },
        std::identity());
    columns.addList<Text>("perturbed_text", &Observation::perturbedDraws, &Draw::text);
    columns.addList<arrow::DoubleBuilder>("perturbed_mean_logp", &Observation::perturbedDraws,
                                          &Draw::meanLogp);
    columns.addList<Whole>(
        "perturbed_cluster",
        [](const Observation& seen) {
            return clustersFrom(seen, 1 + seen.draws.size(), seen.perturbedDraws.size());
        },
        std::identity());
}

} // namespace

std::string evidenceParquet(const Run& run) {
    ParquetColumns columns(run);
    addCases(columns);
    addLabels(columns, run.header);
    addTokens(columns);
    addDraws(columns);
    return columns.bytes(exchange::headerJson(run.header));
}

} // namespace cebag
