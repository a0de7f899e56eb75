#include "ui/shell/left_out_dialog.h"

#include "ui/figures/convert.h"
#include "ui/widgets/dialogs.h"

#include <QBoxLayout>
#include <QHeaderView>
#include <QPushButton>
#include <QTreeWidget>

namespace cebag::ui {

QList<LeftOutDialog::Item> LeftOutDialog::hidden() {
    return {{tr("(hidden)"), tr("Turn off View > Hide identifiers to see these.")}};
}

LeftOutDialog::LeftOutDialog(const QList<Item>& items, const std::function<void()>& findImages,
                             QWidget* parent)
    : QDialog(parent) {
    setWindowTitle(tr("What was left out"));
    auto* list = new QTreeWidget;
    list->setAccessibleName(tr("Left out"));
    list->setHeaderLabels({tr("What"), tr("Why")});
    list->setRootIsDecorated(false);
    list->setUniformRowHeights(true);
    list->setAlternatingRowColors(true);
    list->setTextElideMode(Qt::ElideMiddle);
    QList<QTreeWidgetItem*> rows;
    for (const Item& item : items) {
        rows.append(new QTreeWidgetItem({item.what.simplified(), item.reason.simplified()}));
        rows.back()->setToolTip(1, literally(item.reason));
    }
    list->addTopLevelItems(rows);
    list->resizeColumnToContents(0);
    list->setColumnWidth(0, std::min(list->columnWidth(0) + 12, 320));

    QDialogButtonBox* buttons = buttonsFor(this, QDialogButtonBox::Close);
    if (findImages) {
        buttons->addButton(tr("&Look for the images in a folder…"), QDialogButtonBox::AcceptRole);
        connect(this, &QDialog::accepted, parent, findImages);
    }
    auto* layout = new QVBoxLayout(this);
    layout->addWidget(list);
    layout->addWidget(buttons);
    resize(860, 420);
}

} // namespace cebag::ui
