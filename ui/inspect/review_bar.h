#pragma once

#include "ui/inspect/case_entry.h"

#include <QWidget>

class QLabel;

namespace cebag::ui {

/// Shows the label of a run's case, and lets a reviewer give their own from the keyboard. It is
/// hidden for any other case.
class ReviewBar : public QWidget {
    Q_OBJECT

public:
    /// Its keys work anywhere on the page, except in a text box.
    explicit ReviewBar(QWidget* page);

    /// `reviewable` says whether the answer on show is the run's, as it stands there.
    void setEntry(const EntryPointer& entry, bool reviewable);
    void setAgreement(const QString& sentence);
    /// For when the entries that it could undo have gone.
    void forget();

Q_SIGNALS:
    /// The entry has its new review already.
    void reviewed(const cebag::ui::EntryPointer& entry);
    void nextWanted();
    void showWanted(const cebag::ui::EntryPointer& entry);

private:
    void mark(std::optional<bool> hallucinated);
    void undo();

    EntryPointer entry_;
    std::vector<std::pair<EntryPointer, std::optional<bool>>> earlier_;
    QLabel* label_;
    QLabel* agreement_;
    QAction* correct_;
    QAction* incorrect_;
    QAction* clear_;
    QAction* undo_;
};

} // namespace cebag::ui
