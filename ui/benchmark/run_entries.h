#pragma once

#include "core/identity/image_index.h"
#include "ui/benchmark/open_run.h"
#include "ui/inspect/case_entry.h"

namespace cebag::ui {

/// The selection as cases of the Inspect page, with the run's own answers and whichever images this
/// machine has. It reads the private index, so it is not for the UI thread.
std::vector<EntryPointer> entriesOf(const Selection& selection, const ImageIndex& index);

} // namespace cebag::ui
