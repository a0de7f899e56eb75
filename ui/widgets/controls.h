#pragma once

class QAbstractButton;
class QAction;
class QTableView;

namespace cebag::ui {

/// A button that follows the action, and is hidden when that is.
QAbstractButton* buttonFor(QAction* action);

/// Compact rows that are selected whole and cannot be edited.
void styleRows(QTableView& table);

} // namespace cebag::ui
