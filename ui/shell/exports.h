#pragma once

#include "ui/figures/case_figure.h"

#include <functional>

namespace cebag::ui {

/// The slow half of an export, for any thread. It replaces the file only once the new one is whole,
/// and throws an Error that names it otherwise.
using WriteExport = std::function<void()>;

/// The file's ending chooses between PNG, SVG and PDF.
WriteExport viewExport(const CaseSheet& sheet, const QString& file);
WriteExport tokenExport(const CaseSheet& sheet, const QString& file);

} // namespace cebag::ui
