#pragma once

#include <QDialogButtonBox>
#include <QFileDialog>

namespace cebag::ui {

/// Dialogs open without an event loop of their own, so that nothing runs inside anything else.
void present(QDialog* dialog);

/// Buttons that accept and reject the dialog.
QDialogButtonBox* buttonsFor(QDialog* dialog, QDialogButtonBox::StandardButtons buttons);

/// Qt's file dialog writes the folders that it has visited into a settings file, and a folder is
/// often named after a patient. This one remembers only the last, and only in memory.
class FileDialog : public QFileDialog {
public:
    FileDialog(QWidget* parent, const QString& title, FileMode mode);
    ~FileDialog() override;
};

} // namespace cebag::ui
