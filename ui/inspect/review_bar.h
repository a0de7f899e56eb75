#pragma once

#include "ui/inspect/case_entry.h"

#include <QWidget>

class QLabel;

namespace cebag::ui {

class AnswerPanel;
class CaseTable;
class Conversation;

/// Shows the label of a run's case, and lets a reviewer give their own from the keyboard. It is
/// hidden for any other case.
class ReviewBar : public QWidget {
    Q_OBJECT

public:
    /// Its keys work anywhere on the page, except in a text box.
    ReviewBar(const Conversation& conversation, const AnswerPanel& answer, CaseTable& table,
              QWidget* page);

    void setAgreement(const QString& sentence);
    /// For when the entries that it could undo have gone.
    void forget();
    /// Puts back a review whose change could not be saved.
    void restore(std::size_t trial, std::optional<bool> review);

Q_SIGNALS:
    /// The entry has its new review already.
    void reviewed(const cebag::ui::EntryPointer& entry);
    void nextWanted();
    void showWanted(const cebag::ui::EntryPointer& entry);

private:
    void mark(std::optional<bool> hallucinated);
    void undo();
    /// Returns the review that it had.
    std::optional<bool> set(const EntryPointer& entry, std::optional<bool> review);
    void showCase();

    const Conversation* conversation_;
    const AnswerPanel* answer_;
    CaseTable* table_;
    std::vector<std::pair<EntryPointer, std::optional<bool>>> earlier_;
    QLabel* label_;
    QLabel* agreement_;
    QAction* correct_;
    QAction* incorrect_;
    QAction* clear_;
    QAction* undo_;
};

} // namespace cebag::ui
