#include "core/runs/run_rows.h"

#include "core/domain/states.h"
#include "core/runs/audit_rows.h"
#include "core/runs/image_cells.h"
#include "core/runs/token_rows.h"
#include "core/tables/table.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

namespace cebag::rows {

namespace {

using Row = Database::Row;

/// In the order of Stage. They are stored, so they never change.
constexpr std::array<std::string_view, 11> stageNames{
    "answer",     "text_pass", "draws", "perturbed_draws", "clusters", "labels",
    "cool_draws", "signals",   "audit", "traces",          "words"};

static_assert(std::endian::native == std::endian::little, "Blobs are stored little-endian.");

const States* statesOf(const Trial& trial) {
    return trial.seen ? trial.seen->evidence.states.get() : nullptr;
}

void writeObservation(Database& database, std::size_t key, const Observation& seen) {
    const auto clusterAt = [&](std::size_t item) {
        return item < seen.clusters.size() ? std::optional(seen.clusters[item]) : std::nullopt;
    };
    const Evidence& evidence = seen.evidence;
    database.run("INSERT INTO answers VALUES (?, ?, ?, ?)", key, evidence.answer,
                 nameOf(evidence.stop), clusterAt(0));
    int number = 0;
    for (const AnswerToken& token : evidence.tokens) {
        database.run("INSERT INTO tokens VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", key, number++,
                     token.id, token.text, token.logp, token.logpText, token.entropy, token.stop,
                     token.scored);
    }
    std::size_t item = 0;
    for (const auto* draws : {&seen.draws, &seen.perturbedDraws}) {
        for (const Draw& draw : *draws) {
            ++item;
            database.run("INSERT INTO draws VALUES (?, ?, ?, ?, ?, ?)", key, item,
                         draws == &seen.perturbedDraws, draw.text, draw.meanLogp, clusterAt(item));
        }
    }
    number = 0;
    for (const Draw& draw : seen.coolDraws) {
        database.run("INSERT INTO cool_draws VALUES (?, ?, ?, ?, ?)", key, number++, draw.text,
                     draw.meanLogp, draw.logp);
    }
    if (const std::optional<Signals>& signals = seen.signals) {
        database.run("INSERT INTO signals VALUES (?, ?, ?, ?, ?, ?)", key, signals->disagreement,
                     signals->semanticEntropy, signals->support, signals->hasPassage,
                     signals->failure);
    }
}

void writeScores(Database& database, std::size_t key, const Trial& trial) {
    database.run("DELETE FROM scores WHERE case_key = ?", key);
    for (const auto& [detector, score] : trial.scores) {
        database.run("INSERT INTO scores VALUES (?, ?, ?, ?)", key, detector, score.value,
                     score.reason);
    }
}

RunHeader readHeader(Database& database) {
    RunHeader header;
    database.forEach("SELECT dataset, mode, model, caveat, revision, protocol, imported, "
                     "grouped_by, own_ids_key, shard, shards FROM run",
                     [&](Row row) {
                         row.into(header.dataset, header.mode, header.model, header.caveat,
                                  header.revision, header.protocol, header.imported,
                                  header.groupedBy, header.ownIdsKey, header.shard.index,
                                  header.shard.count);
                     });
    std::string name;
    database.forEach("SELECT name, value FROM settings", [&](Row row) {
        row.into(name);
        row.into(header.settings[name]);
    });
    database.forEach("SELECT name FROM detectors ORDER BY rowid",
                     [&](Row row) { row.into(header.detectors.emplace_back()); });
    database.forEach(
        "SELECT in_use, labeller, title, model, signature FROM labellings ORDER BY rowid",
        [&](Row row) {
            bool inUse = false;
            row.into(inUse);
            Labelling& labelling =
                inUse ? header.labelling.emplace() : header.earlierLabellings.emplace_back();
            row.into(labelling.labeller, labelling.title, labelling.model, labelling.signature);
        });
    database.forEach("SELECT detector, auc, aug FROM published", [&](Row row) {
        row.into(name);
        row.into(header.published[name].auc, header.published[name].aug);
    });
    if (header.shard.index < 0 || header.shard.index >= header.shard.count) {
        throw database.damaged();
    }
    return header;
}

/// Reads the key that a row starts with.
std::size_t keyOf(Row& row, std::size_t count, const Database& database) {
    std::size_t key = count;
    row.into(key);
    if (key >= count) {
        throw database.damaged();
    }
    return key;
}

void readObservations(Database& database, std::vector<Trial>& trials, int format) {
    std::vector<std::shared_ptr<Observation>> all(trials.size());
    const auto observationOf = [&](Row& row) -> Observation& {
        const auto& seen = all[keyOf(row, all.size(), database)];
        if (!seen) {
            throw database.damaged();
        }
        return *seen;
    };
    const auto readCluster = [](Row& row, Observation& seen) {
        std::optional<int> cluster;
        row.into(cluster);
        if (cluster) {
            seen.clusters.push_back(*cluster);
        }
    };
    database.forEach("SELECT case_key, answer, stop_reason, cluster FROM answers", [&](Row row) {
        const std::size_t key = keyOf(row, all.size(), database);
        trials[key].seen = all[key] = std::make_shared<Observation>();
        std::string stop;
        row.into(all[key]->evidence.answer, stop);
        for (const StopReason reason :
             {StopReason::StopToken, StopReason::TokenLimit, StopReason::ContextFull}) {
            if (nameOf(reason) == stop) {
                all[key]->evidence.stop = reason;
            }
        }
        readCluster(row, *all[key]);
    });
    database.forEach("SELECT case_key, id, text, logp, logp_text, entropy, stop, scored "
                     "FROM tokens ORDER BY case_key, number",
                     [&](Row row) {
                         AnswerToken token{.logp = NAN, .logpText = NAN, .entropy = NAN};
                         Observation& seen = observationOf(row);
                         row.into(token.id, token.text, token.logp, token.logpText, token.entropy,
                                  token.stop, token.scored);
                         seen.evidence.tokens.push_back(std::move(token));
                     });
    database.forEach(
        "SELECT case_key, perturbed, text, mean_logp, cluster FROM draws ORDER BY case_key, number",
        [&](Row row) {
            Observation& seen = observationOf(row);
            bool perturbed = false;
            row.into(perturbed);
            Draw& draw = (perturbed ? seen.perturbedDraws : seen.draws).emplace_back();
            row.into(draw.text, draw.meanLogp);
            readCluster(row, seen);
        });
    if (format < 2) {
        return;
    }
    database.forEach("SELECT case_key, layers, width, numbers FROM states", [&](Row row) {
        Evidence& evidence = observationOf(row).evidence;
        std::vector<int> layers;
        std::size_t width = 0;
        std::vector<std::uint16_t> numbers;
        row.into(layers, width, numbers);
        evidence.states =
            std::make_shared<const States>(std::move(layers), width, std::move(numbers));
        if (!evidence.states->isWhole()) {
            throw database.damaged();
        }
    });
    database.forEach(
        "SELECT case_key, text, mean_logp, logp FROM cool_draws ORDER BY case_key, number",
        [&](Row row) {
            Draw& draw = observationOf(row).coolDraws.emplace_back();
            row.into(draw.text, draw.meanLogp, draw.logp);
        });
    database.forEach("SELECT case_key, disagreement, semantic_entropy, support, has_passage, "
                     "failure FROM signals",
                     [&](Row row) {
                         Signals& signals = observationOf(row).signals.emplace();
                         row.into(signals.disagreement, signals.semanticEntropy, signals.support,
                                  signals.hasPassage, signals.failure);
                     });
    if (format < 3) {
        return;
    }
    for (auto& [key, audit] : readAudits(database)) {
        if (key >= all.size() || !all[key]) {
            throw database.damaged();
        }
        all[key]->audit = std::move(audit);
    }
    database.forEach("SELECT case_key, start, \"end\", wrong FROM claim_reviews", [&](Row row) {
        Trial& trial = trials[keyOf(row, trials.size(), database)];
        TextSpan span;
        row.into(span.start, span.end);
        row.into(trial.claimReviews[span]);
    });
}

/// An outside column may have a name that a later format gave to one of our detectors, which would
/// then score over it.
void renameOutsiders(Run& run, int format) {
    static const std::map<std::string, int> firstFormats{
        {"question_only", 2}, {"probe", 2},           {"fused", 2},
        {"disagreement", 2},  {"cluster_entropy", 2}, {"ungrounded", 2},
        {"four_signal", 2},   {"audit", 3},           {"span", 4},
        {"cortex", 4},        {"role_break", 4},      {"d_score", 4},
        {"inner_expert", 4},  {"uniprobe", 4},        {"uniprobe_stream", 4}};
    for (std::string& name : run.header.detectors) {
        if (!firstFormats.contains(name) || firstFormats.at(name) <= format) {
            continue;
        }
        std::string free = name;
        while (std::ranges::count(run.header.detectors, free) > 0) {
            free += "_outside";
        }
        const auto rename = [&](auto& byDetector) {
            if (auto entry = byDetector.extract(name)) {
                entry.key() = free;
                byDetector.insert(std::move(entry));
            }
        };
        rename(run.header.published);
        for (Trial& trial : run.trials) {
            rename(trial.scores);
        }
        name = free;
    }
}

} // namespace

void createTables(Database& database, int from) {
    static const std::array<const char*, version> additions{R"(
CREATE TABLE run (dataset TEXT, mode TEXT, model TEXT, caveat TEXT, revision TEXT, protocol TEXT,
  imported INTEGER, grouped_by TEXT, own_ids_key TEXT, shard INTEGER, shards INTEGER);
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID;
CREATE TABLE detectors (name TEXT);
CREATE TABLE labellings (in_use INTEGER, labeller TEXT, title TEXT, model TEXT, signature TEXT);
CREATE TABLE published (detector TEXT, auc REAL, aug REAL);
CREATE TABLE cases (case_key INTEGER PRIMARY KEY, id TEXT, position INTEGER, block INTEGER,
  image TEXT, image_ids TEXT, windows TEXT, look TEXT, "group" TEXT, question TEXT,
  reference TEXT, closed INTEGER, type TEXT, given_answer TEXT, failure TEXT, review INTEGER);
CREATE TABLE answers (case_key INTEGER PRIMARY KEY, answer TEXT, stop_reason TEXT, cluster INTEGER);
CREATE TABLE tokens (case_key INTEGER, number INTEGER, id INTEGER, text TEXT, logp REAL,
  logp_text REAL, entropy REAL, stop INTEGER, scored INTEGER,
  PRIMARY KEY (case_key, number)) WITHOUT ROWID;
CREATE TABLE draws (case_key INTEGER, number INTEGER, perturbed INTEGER, text TEXT, mean_logp REAL,
  cluster INTEGER, PRIMARY KEY (case_key, number)) WITHOUT ROWID;
CREATE TABLE scores (case_key INTEGER, detector TEXT, value REAL, reason TEXT,
  PRIMARY KEY (case_key, detector)) WITHOUT ROWID;
CREATE TABLE labels (case_key INTEGER, labelling TEXT, hallucinated INTEGER, score REAL, note TEXT,
  PRIMARY KEY (case_key, labelling)) WITHOUT ROWID;
CREATE TABLE work (stage TEXT, block INTEGER, seconds REAL,
  PRIMARY KEY (stage, block)) WITHOUT ROWID;)",
                                                            R"(
CREATE TABLE states (case_key INTEGER PRIMARY KEY, layers BLOB, width INTEGER, numbers BLOB);
CREATE TABLE passages (case_key INTEGER PRIMARY KEY, id TEXT);
CREATE TABLE cool_draws (case_key INTEGER, number INTEGER, text TEXT, mean_logp REAL, logp REAL,
  PRIMARY KEY (case_key, number)) WITHOUT ROWID;
CREATE TABLE signals (case_key INTEGER PRIMARY KEY, disagreement REAL, semantic_entropy REAL,
  support REAL, has_passage INTEGER, failure TEXT);)",
                                                            auditTables, tokenTables};
    for (const char* tables : std::span(additions).subspan(static_cast<std::size_t>(from))) {
        database.script(tables);
    }
    database.script("PRAGMA user_version = " + std::to_string(version));
}

void upgrade(Database& database, int from, const Run& run) {
    createTables(database, from);
    writeHeader(database, run.header);
    for (std::size_t key = 0; key < run.trials.size(); ++key) {
        writeScores(database, key, run.trials[key]);
    }
}

void writeHeader(Database& database, const RunHeader& header) {
    database.script("DELETE FROM run; DELETE FROM settings; DELETE FROM detectors;"
                    "DELETE FROM labellings; DELETE FROM published;");
    database.run("INSERT INTO run VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", header.dataset,
                 header.mode, header.model, header.caveat, header.revision, header.protocol,
                 header.imported, header.groupedBy, header.ownIdsKey, header.shard.index,
                 header.shard.count);
    for (const auto& [name, value] : header.settings) {
        database.run("INSERT INTO settings VALUES (?, ?)", name, value);
    }
    for (const std::string& name : header.detectors) {
        database.run("INSERT INTO detectors VALUES (?)", name);
    }
    const auto write = [&](const Labelling& labelling, bool inUse) {
        database.run("INSERT INTO labellings VALUES (?, ?, ?, ?, ?)", inUse, labelling.labeller,
                     labelling.title, labelling.model, labelling.signature);
    };
    for (const Labelling& earlier : header.earlierLabellings) {
        write(earlier, false);
    }
    if (header.labelling) {
        write(*header.labelling, true);
    }
    for (const auto& [detector, figures] : header.published) {
        database.run("INSERT INTO published VALUES (?, ?, ?)", detector, figures.auc, figures.aug);
    }
    writeFittings(database, header);
}

void writeCase(Database& database, std::size_t key, const Trial& trial) {
    database.run("INSERT INTO cases VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, '', NULL)",
                 key, trial.id, trial.position, trial.block, trial.image,
                 joinedItems(trial.imageIds), trial.windows, trial.look, trial.group,
                 trial.question, trial.reference, trial.closed, trial.type, trial.givenAnswer);
    if (!trial.passageId.empty()) {
        database.run("INSERT INTO passages VALUES (?, ?)", key, trial.passageId);
    }
    writeFindings(database, key, trial, {});
}

void writeFindings(Database& database, std::size_t key, const Trial& trial, const Trial& before) {
    if (trial.failure != before.failure || trial.review != before.review) {
        database.run("UPDATE cases SET failure = ?, review = ? WHERE case_key = ?", trial.failure,
                     trial.review, key);
    }
    if (trial.seen != before.seen) {
        database.run("DELETE FROM answers WHERE case_key = ?", key);
        database.run("DELETE FROM tokens WHERE case_key = ?", key);
        database.run("DELETE FROM draws WHERE case_key = ?", key);
        database.run("DELETE FROM cool_draws WHERE case_key = ?", key);
        database.run("DELETE FROM signals WHERE case_key = ?", key);
        if (trial.seen) {
            writeObservation(database, key, *trial.seen);
        }
        if (auditIn(trial) != auditIn(before)) {
            writeAudit(database, key, auditIn(trial));
        }
    }
    if (trial.claimReviews != before.claimReviews) {
        database.run("DELETE FROM claim_reviews WHERE case_key = ?", key);
        for (const auto& [span, wrong] : trial.claimReviews) {
            database.run("INSERT INTO claim_reviews VALUES (?, ?, ?, ?)", key, span.start, span.end,
                         wrong);
        }
    }
    if (const States* states = statesOf(trial); states != statesOf(before)) {
        database.run("DELETE FROM states WHERE case_key = ?", key);
        if (states != nullptr) {
            database.run("INSERT INTO states VALUES (?, ?, ?, ?)", key,
                         std::as_bytes(std::span(states->layers)), states->width,
                         std::as_bytes(std::span(states->numbers)));
        }
    }
    writeTokenFindings(database, key, trial, before);
    if (trial.scores != before.scores) {
        writeScores(database, key, trial);
    }
    if (trial.labels != before.labels) {
        database.run("DELETE FROM labels WHERE case_key = ?", key);
        for (const auto& [labelling, label] : trial.labels) {
            database.run(
                "INSERT INTO labels VALUES (?, ?, ?, ?, ?)", key, labelling, label.hallucinated,
                label.hallucinated ? std::optional(label.score) : std::nullopt, label.note);
        }
    }
}

void writeSeconds(Database& database, const std::map<Stage, std::map<int, double>>& seconds) {
    for (const auto& [stage, blocks] : seconds) {
        for (const auto& [block, taken] : blocks) {
            database.run("REPLACE INTO work VALUES (?, ?, ?)",
                         stageNames.at(static_cast<std::size_t>(stage)), block, taken);
        }
    }
}

Run read(Database& database, int format) {
    Run run{readHeader(database)};
    std::vector<Trial>& trials = run.trials;
    database.forEach(
        "SELECT id, position, block, image, image_ids, windows, look, \"group\", question, "
        "reference, closed, type, given_answer, failure, review "
        "FROM cases ORDER BY case_key",
        [&](Row row) {
            Trial& trial = trials.emplace_back();
            std::string imageIds;
            row.into(trial.id, trial.position, trial.block, trial.image, imageIds, trial.windows,
                     trial.look, trial.group, trial.question, trial.reference, trial.closed,
                     trial.type, trial.givenAnswer, trial.failure, trial.review);
            trial.imageIds = itemsOf(imageIds);
        });
    if (format >= 2) {
        database.forEach("SELECT case_key, id FROM passages", [&](Row row) {
            row.into(trials[keyOf(row, trials.size(), database)].passageId);
        });
    }
    readObservations(database, trials, format);
    std::string name;
    database.forEach("SELECT case_key, detector, value, reason FROM scores", [&](Row row) {
        Trial& trial = trials[keyOf(row, trials.size(), database)];
        row.into(name);
        Score& score = trial.scores[name];
        row.into(score.value, score.reason);
        if (score.value && !std::isfinite(*score.value)) {
            throw database.damaged();
        }
    });
    database.forEach("SELECT case_key, labelling, hallucinated, score, note FROM labels",
                     [&](Row row) {
                         Trial& trial = trials[keyOf(row, trials.size(), database)];
                         row.into(name);
                         Label& label = trial.labels[name];
                         row.into(label.hallucinated, label.score, label.note);
                     });
    database.forEach("SELECT stage, block, seconds FROM work", [&](Row row) {
        int block = 0;
        row.into(name, block);
        const auto* const stage = std::ranges::find(stageNames, name);
        if (stage == stageNames.end()) {
            throw database.damaged();
        }
        row.into(run.seconds[static_cast<Stage>(stage - stageNames.begin())][block]);
    });
    if (format >= 4) {
        readTokenTables(database, run);
    }
    renameOutsiders(run, format);
    return run;
}

} // namespace cebag::rows
