#pragma once

#include "core/runs/question_table.h"
#include "ui/inspect/case_entry.h"
#include "ui/studies/studies.h"

/// What is said of a case in the light of the open studies. None of it holds an identifier.
namespace cebag::ui {

/// How much of a study the model saw, and through which window if that is not plain.
QString scopeOf(const Case& source, const Studies& studies,
                const std::optional<WindowSetting>& onShow);

/// What tells the user's cases with one question apart: "Series 2, slice 16".
QString distinctionOf(const Case& source, const Studies& studies);

/// Those that the user has typed, now or for a table that was saved and has been opened again.
std::vector<AskedQuestion> ownQuestionsIn(const std::vector<EntryPointer>& entries,
                                          const Studies& studies);

} // namespace cebag::ui
