#pragma once

#include <QLineEdit>
#include <QSpinBox>

namespace cebag::ui {

/// A field with a button that browses for a folder, or else a file, in a dialog with this title.
QLineEdit* pathEdit(const QString& title, bool folder);

/// A field for a hub token. `needed` is false where the machine has one already.
QLineEdit* tokenEdit(bool needed);

/// A field for how many of a dataset's first cases to take, where 0 is all of them.
QSpinBox* limitBox(int most);

} // namespace cebag::ui
