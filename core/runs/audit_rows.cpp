#include "core/runs/audit_rows.h"

#include <algorithm>

namespace cebag::rows {

const char* const auditTables = R"(
CREATE TABLE audits (case_key INTEGER PRIMARY KEY, risk REAL, action TEXT, types TEXT, reason TEXT);
CREATE TABLE claims (case_key INTEGER, start INTEGER, "end" INTEGER, statement TEXT, type TEXT,
  stance TEXT, verdict TEXT, conflict TEXT, entailment REAL, contradiction REAL, centrality REAL,
  risk REAL, retrieval_scores BLOB, passage TEXT, in_library INTEGER, passage_start INTEGER,
  passage_end INTEGER, similarity REAL, PRIMARY KEY (case_key, start)) WITHOUT ROWID;
CREATE TABLE components (case_key INTEGER, claim INTEGER, number INTEGER, name TEXT,
  hallucinated INTEGER, PRIMARY KEY (case_key, claim, number)) WITHOUT ROWID;
CREATE TABLE markers (case_key INTEGER, number INTEGER, kind TEXT, start INTEGER, "end" INTEGER,
  note TEXT, PRIMARY KEY (case_key, number)) WITHOUT ROWID;
CREATE TABLE claim_reviews (case_key INTEGER, start INTEGER, "end" INTEGER, wrong INTEGER,
  PRIMARY KEY (case_key, start, "end")) WITHOUT ROWID;)";

namespace {

template <typename Enum>
Enum decoded(std::string_view code, const Database& database) {
    constexpr auto names = namesOf(Enum());
    const auto* const found = std::ranges::find(names, code);
    if (found == names.end()) {
        throw database.damaged();
    }
    return static_cast<Enum>(found - names.begin());
}

template <typename... Enums>
void readCodes(Database::Row& row, const Database& database, Enums&... targets) {
    const auto next = [&] {
        std::string code;
        row.into(code);
        return code;
    };
    ((targets = decoded<Enums>(next(), database)), ...);
}

void readSpan(Database::Row& row, const Database& database, TextSpan& span) {
    row.into(span.start, span.end);
    if (span.start > span.end) {
        throw database.damaged();
    }
}

void writeClaim(Database& database, std::size_t key, const Claim& claim) {
    const Ground ground = claim.ground.value_or(Ground());
    database.run("INSERT INTO claims VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                 key, claim.span.start, claim.span.end, claim.statement, codeOf(claim.type),
                 codeOf(claim.stance), codeOf(claim.verdict), codeOf(claim.conflict),
                 claim.entailment, claim.contradiction, claim.centrality, claim.risk,
                 std::as_bytes(std::span(claim.retrievalScores)), ground.passageId,
                 ground.inLibrary, ground.span.start, ground.span.end, ground.similarity);
}

Claim readClaim(Database::Row& row, const Database& database) {
    Claim claim;
    readSpan(row, database, claim.span);
    row.into(claim.statement);
    readCodes(row, database, claim.type, claim.stance, claim.verdict, claim.conflict);
    Ground ground;
    row.into(claim.entailment, claim.contradiction, claim.centrality, claim.risk,
             claim.retrievalScores, ground.passageId, ground.inLibrary);
    readSpan(row, database, ground.span);
    row.into(ground.similarity);
    if (!ground.passageId.empty()) {
        claim.ground = std::move(ground);
    }
    return claim;
}

} // namespace

void writeAudit(Database& database, std::size_t key, const Audit* audit) {
    database.run("DELETE FROM audits WHERE case_key = ?", key);
    database.run("DELETE FROM claims WHERE case_key = ?", key);
    database.run("DELETE FROM components WHERE case_key = ?", key);
    database.run("DELETE FROM markers WHERE case_key = ?", key);
    if (audit == nullptr) {
        return;
    }
    std::string types;
    for (const FaultType type : audit->types) {
        types += codeOf(type);
    }
    database.run("INSERT INTO audits VALUES (?, ?, ?, ?, ?)", key, audit->risk,
                 codeOf(audit->action), types, audit->reason);
    for (std::size_t at = 0; at < audit->claims.size(); ++at) {
        writeClaim(database, key, audit->claims[at]);
        for (int number = 0; const Component& component : audit->claims[at].components) {
            database.run("INSERT INTO components VALUES (?, ?, ?, ?, ?)", key, at, number++,
                         component.name, component.hallucinated);
        }
    }
    for (int number = 0; const Marker& marker : audit->markers) {
        database.run("INSERT INTO markers VALUES (?, ?, ?, ?, ?, ?)", key, number++,
                     codeOf(marker.kind), marker.span.start, marker.span.end, marker.note);
    }
}

std::map<std::size_t, Audit> readAudits(Database& database) {
    std::map<std::size_t, Audit> audits;
    std::size_t key = 0;
    const auto auditOf = [&](Database::Row& row) -> Audit& {
        row.into(key);
        if (!audits.contains(key)) {
            throw database.damaged();
        }
        return audits[key];
    };
    database.forEach("SELECT case_key, action, risk, types, reason FROM audits",
                     [&](Database::Row row) {
                         row.into(key);
                         Audit& audit = audits[key];
                         readCodes(row, database, audit.action);
                         std::string types;
                         row.into(audit.risk, types, audit.reason);
                         for (const char& type : types) {
                             audit.types.insert(decoded<FaultType>({&type, 1}, database));
                         }
                     });
    database.forEach(
        "SELECT case_key, start, \"end\", statement, type, stance, verdict, conflict, entailment, "
        "contradiction, centrality, risk, retrieval_scores, passage, in_library, passage_start, "
        "passage_end, similarity FROM claims ORDER BY case_key, start",
        [&](Database::Row row) {
            Audit& audit = auditOf(row);
            audit.claims.push_back(readClaim(row, database));
        });
    database.forEach("SELECT case_key, claim, name, hallucinated FROM components "
                     "ORDER BY case_key, claim, number",
                     [&](Database::Row row) {
                         std::vector<Claim>& claims = auditOf(row).claims;
                         std::size_t claim = 0;
                         row.into(claim);
                         if (claim >= claims.size()) {
                             throw database.damaged();
                         }
                         Component& component = claims[claim].components.emplace_back();
                         row.into(component.name, component.hallucinated);
                     });
    database.forEach(
        "SELECT case_key, kind, start, \"end\", note FROM markers ORDER BY case_key, number",
        [&](Database::Row row) {
            Marker& marker = auditOf(row).markers.emplace_back();
            readCodes(row, database, marker.kind);
            readSpan(row, database, marker.span);
            row.into(marker.note);
        });
    return audits;
}

} // namespace cebag::rows
