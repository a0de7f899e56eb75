#include "ui/widgets/dialogs.h"

namespace cebag::ui {

namespace {

QString& lastFolder() {
    static QString folder = QDir::currentPath();
    return folder;
}

} // namespace

void present(QDialog* dialog) {
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->open();
}

QDialogButtonBox* buttonsFor(QDialog* dialog, QDialogButtonBox::StandardButtons buttons) {
    auto* box = new QDialogButtonBox(buttons);
    QObject::connect(box, &QDialogButtonBox::accepted, dialog, &QDialog::accept);
    QObject::connect(box, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
    return box;
}

FileDialog::FileDialog(QWidget* parent, const QString& title, FileMode mode)
    : QFileDialog(parent, title, lastFolder()) {
    setFileMode(mode);
}

FileDialog::~FileDialog() {
    lastFolder() = directory().absolutePath();
    setDirectory(QDir::rootPath());
    setHistory({});
}

} // namespace cebag::ui
