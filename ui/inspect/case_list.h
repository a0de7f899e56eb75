#pragma once

#include "ui/inspect/case_entry.h"

#include <QWidget>

class QComboBox;
class QLabel;
class QLineEdit;
class QTableView;

namespace cebag::ui {

class CaseTable;

/// The case table with its search and filters. It owns which case is current.
class CaseList : public QWidget {
    Q_OBJECT

public:
    explicit CaseList(CaseTable& table);

    /// Null until there is a case. It stays current when a filter hides it.
    const EntryPointer& current() const { return current_; }
    /// Makes it current, and clears whatever filter hides it.
    void select(const EntryPointer& entry);
    void step(int by);
    /// The next case, in the direction of the last step, that has another image; or null.
    EntryPointer upcoming() const;

    void listCollections();
    void focusSearch();
    void clearSearch();
    QWidget* rows() const;

Q_SIGNALS:
    void currentChanged();

private:
    void fitIds();
    void applyFilter();
    void setCurrent(const EntryPointer& entry);
    void markCurrent();

    CaseTable* table_;
    QComboBox* collection_;
    QLineEdit* search_;
    QComboBox* kind_;
    QTableView* view_;
    QLabel* count_;
    EntryPointer current_;
    int direction_ = 1;
};

} // namespace cebag::ui
