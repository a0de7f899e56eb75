#include "ui/benchmark/run_box.h"

#include "ui/benchmark/run_shelf.h"

#include <QComboBox>
#include <QIdentityProxyModel>

namespace cebag::ui {

namespace {

/// The shelf's entries have several lines.
class OneLine : public QIdentityProxyModel {
public:
    using QIdentityProxyModel::QIdentityProxyModel;

    QVariant data(const QModelIndex& index, int role) const override {
        const QVariant value = QIdentityProxyModel::data(index, role);
        return role == Qt::DisplayRole ? value.toString().replace('\n', " · ") : value;
    }
};

} // namespace

QComboBox* runBoxOf(RunShelf& shelf, const QString& name) {
    auto* box = new QComboBox;
    auto* lines = new OneLine(box);
    lines->setSourceModel(&shelf);
    box->setAccessibleName(name);
    box->setModel(lines);
    box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    return box;
}

} // namespace cebag::ui
