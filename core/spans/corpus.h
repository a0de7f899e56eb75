#pragma once

#include "core/domain/text_span.h"

#include <filesystem>
#include <stop_token>
#include <string>
#include <vector>

namespace cebag::spans {

struct LabelledAnswer {
    std::size_t row = 0;
    std::string text;
    std::vector<TextSpan> wrong;
    std::string generator; ///< The model that wrote it; may be empty.
};

/// A context, and all the answers to it.
struct Source {
    std::string context;
    std::vector<LabelledAnswer> answers;
};

struct Corpus {
    std::string name;            ///< "RAGTruth", or one that identifies nobody.
    std::vector<Source> sources; ///< In order of their contexts.
};

/// A table with evidence, answer and spans, or RAGTruth's folder or its response.jsonl. Any fault
/// is an Error that names the file and the row.
Corpus readCorpus(const std::filesystem::path& path, const std::stop_token& stop);

/// For each word, 1 if one of the spans covers more than half of its characters, and else 0.
std::vector<float> wordLabelsOf(const LabelledAnswer& answer);

} // namespace cebag::spans
