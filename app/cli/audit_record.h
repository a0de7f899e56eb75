#pragma once

#include "app/cli/json.h"
#include "core/audit/export.h"
#include "core/audit/summary.h"

/// An audit on the terminal, which may quote the evidence. Offsets count code points.
namespace cebag::cli {

Json recordOf(const AuditedAnswer& one, const Passages& passages);
Json jsonOf(const AuditTally& tally);

void printAudit(const AuditedAnswer& one, const Passages& passages);
void printTally(const AuditTally& tally);

} // namespace cebag::cli
