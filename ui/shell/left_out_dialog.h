#pragma once

#include <QDialog>

#include <functional>

namespace cebag::ui {

/// The files or rows that were left out of an opening, each with its reason.
class LeftOutDialog : public QDialog {
    Q_OBJECT

public:
    struct Item {
        QString what;
        QString reason;
    };

    /// What stands for the items while identifiers are hidden.
    static QList<Item> hidden();

    /// `findImages`, if given, is offered for rows whose images are missing.
    LeftOutDialog(const QList<Item>& items, const std::function<void()>& findImages,
                  QWidget* parent);
};

} // namespace cebag::ui
