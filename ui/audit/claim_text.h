#pragma once

#include "core/audit/export.h"

#include <QTextEdit>

namespace cebag::ui {

/// An answer, with each claim underlined by its verdict, its markers in italics, and any doubtful
/// words in bold.
class ClaimText : public QTextEdit {
    Q_OBJECT

public:
    ClaimText();

    void setAnswer(const AuditedAnswer& audited);
    /// Sets one claim off; none for -1.
    void setCurrent(int claim);

Q_SIGNALS:
    void chosen(int claim);

protected:
    void mouseReleaseEvent(QMouseEvent* event) override;
    void changeEvent(QEvent* event) override;

private:
    QTextCursor cursorOver(const TextSpan& span);
    void underline();

    AuditedAnswer audited_;
    int current_ = -1;
};

} // namespace cebag::ui
