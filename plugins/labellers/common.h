#pragma once

#include "core/extension/labeller.h"

#include <memory>
#include <optional>

/// What the labellers share.
namespace cebag::labellers {

/// A labeller from its description and the way to make its grader.
std::shared_ptr<const Labeller>
labellerOf(LabellerInfo info, std::function<Grader(const std::filesystem::path&)> make);

/// Labels answers that each have exactly one reference, and some text. Those that are the same
/// answer with its other references have the same `number`.
using PairGrader = Grader;

/// Grades each answer against each of its references, and keeps the best label. An answer is wrong
/// only if it was compared with all of them. One with no text or no reference gets no label.
Grader againstEachReference(PairGrader grade);

/// By one chat for each answer. Only a reply that is whole is read.
Grader askingJudge(std::function<Chat(const Answered&)> ask,
                   std::function<Label(const std::string&)> read);

/// Its first `count` words, with one space between them.
std::string firstWords(std::string_view text, int count);

} // namespace cebag::labellers
