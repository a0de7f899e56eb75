#pragma once

#include "core/audit/export.h"

#include <QSplitter>

class QBoxLayout;
class QLabel;

namespace cebag::ui {

class ClaimList;
class ClaimText;

/// One audit: the answer with its claims underlined, and beside it their passages.
class AuditView : public QSplitter {
    Q_OBJECT

public:
    AuditView();

    /// With the same answer as before, the same claim stays current; else the worst is.
    void setAudit(const AuditedAnswer& audited, const Passages& passages);
    void setIdentifiersHidden(bool hidden);
    /// Null if there is none.
    const Claim* currentClaim() const;

    /// Where others put their buttons: below the answer, and below the claims.
    QBoxLayout& answerColumn() const { return *answerColumn_; }
    QBoxLayout& claimColumn() const { return *claimColumn_; }

protected:
    void changeEvent(QEvent* event) override;

private:
    void showWords();

    AuditedAnswer audited_;
    Passages passages_;
    bool identifiersHidden_ = false;
    QLabel* headline_;
    QLabel* reason_;
    QLabel* question_;
    ClaimText* text_;
    QLabel* tally_;
    ClaimList* claims_;
    QBoxLayout* answerColumn_;
    QBoxLayout* claimColumn_;
};

/// Names with their values, as rich text.
QString linesAsHtml(const std::vector<std::pair<std::string, std::string>>& lines);

} // namespace cebag::ui
