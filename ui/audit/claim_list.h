#pragma once

#include "core/audit/export.h"

#include <QListWidget>

namespace cebag::ui {

/// A card for each claim: its verdict, and the passage with its source.
class ClaimList : public QListWidget {
    Q_OBJECT

public:
    ClaimList();

    /// The current row stays, if it can. With `hidden`, no evidence is quoted or named.
    void setClaims(const AuditedAnswer& audited, const Passages& passages, bool hidden);
};

} // namespace cebag::ui
