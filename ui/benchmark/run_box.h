#pragma once

#include <QString>

class QComboBox;

namespace cebag::ui {

class RunShelf;

/// Lists the shelf's runs, one to a line, in its order.
QComboBox* runBoxOf(RunShelf& shelf, const QString& name);

} // namespace cebag::ui
