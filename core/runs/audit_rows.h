#pragma once

#include "core/database/database.h"
#include "core/domain/audit.h"

/// The run file's tables of audits, as run_rows.h has the others.
namespace cebag::rows {

extern const char* const auditTables;

/// In place of any that the case has. Null only removes that.
void writeAudit(Database& database, std::size_t key, const Audit* audit);

/// By the case's key.
std::map<std::size_t, Audit> readAudits(Database& database);

} // namespace cebag::rows
