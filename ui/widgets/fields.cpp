#include "ui/widgets/fields.h"

#include "ui/widgets/dialogs.h"

#include <QAction>
#include <QCoreApplication>
#include <QStyle>

namespace cebag::ui {

namespace {

struct Fields {
    Q_DECLARE_TR_FUNCTIONS(Fields)
};

} // namespace

QLineEdit* pathEdit(const QString& title, bool folder) {
    auto* field = new QLineEdit;
    QAction* browse = field->addAction(field->style()->standardIcon(QStyle::SP_DirOpenIcon),
                                       QLineEdit::TrailingPosition);
    browse->setText(title);
    browse->setToolTip(Fields::tr("%1 (Alt+Down)").arg(title));
    browse->setShortcut(Qt::ALT | Qt::Key_Down);
    browse->setShortcutContext(Qt::WidgetShortcut);
    QObject::connect(browse, &QAction::triggered, field, [=] {
        auto* dialog = new FileDialog(field->window(), title,
                                      folder ? QFileDialog::Directory : QFileDialog::ExistingFile);
        QObject::connect(dialog, &QFileDialog::fileSelected, field, &QLineEdit::setText);
        present(dialog);
    });
    return field;
}

QLineEdit* tokenEdit(bool needed) {
    auto* field = new QLineEdit;
    field->setEchoMode(QLineEdit::Password);
    field->setAccessibleName(Fields::tr("Hub token"));
    field->setPlaceholderText(
        needed ? Fields::tr("Only for gated or private models; it is not stored")
               : Fields::tr("Leave empty to use the token already on this machine"));
    return field;
}

QSpinBox* limitBox(int most) {
    auto* box = new QSpinBox;
    box->setAccessibleName(Fields::tr("Limit"));
    box->setRange(0, most);
    box->setSingleStep(50);
    box->setSpecialValueText(Fields::tr("Every case"));
    box->setPrefix(Fields::tr("The first "));
    return box;
}

} // namespace cebag::ui
