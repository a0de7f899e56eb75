#include "core/runs/token_rows.h"

#include <algorithm>

namespace cebag::rows {

namespace {

const Trace* traceOf(const Trial& trial) {
    return trial.seen ? trial.seen->trace.get() : nullptr;
}

std::optional<MarkedWords> markedWordsOf(const Trial& trial) {
    return trial.seen ? trial.seen->words : std::nullopt;
}

void writeTrace(Database& database, std::size_t key, const Trace* trace) {
    database.run("DELETE FROM traces WHERE case_key = ?", key);
    if (trace == nullptr) {
        return;
    }
    for (const auto& [tap, array] : *trace) {
        database.run("INSERT INTO traces VALUES (?, ?, ?, ?, ?)", key,
                     std::string_view(tapNames.at(static_cast<std::size_t>(tap))), array.rows,
                     array.columns, std::as_bytes(std::span(array.numbers)));
    }
}

void writeWords(Database& database, std::size_t key, const std::optional<MarkedWords>& marked) {
    database.run("DELETE FROM marked_answers WHERE case_key = ?", key);
    database.run("DELETE FROM word_marks WHERE case_key = ?", key);
    if (!marked) {
        return;
    }
    database.run("INSERT INTO marked_answers VALUES (?, ?)", key, marked->failure);
    for (const auto& [span, mark] : marked->words) {
        database.run("INSERT INTO word_marks VALUES (?, ?, ?, ?)", key, span.start, span.end, mark);
    }
}

} // namespace

void writeFittings(Database& database, const RunHeader& header) {
    database.script("DELETE FROM fittings");
    for (const auto& [detector, fitting] : header.fittings) {
        database.run("INSERT INTO fittings VALUES (?, ?, ?)", detector, fitting.digest,
                     fitting.labels);
    }
}

void writeTokenFindings(Database& database, std::size_t key, const Trial& trial,
                        const Trial& before) {
    if (traceOf(trial) != traceOf(before)) {
        writeTrace(database, key, traceOf(trial));
    }
    if (trial.seen != before.seen && markedWordsOf(trial) != markedWordsOf(before)) {
        writeWords(database, key, markedWordsOf(trial));
    }
    if (trial.marks != before.marks) {
        database.run("DELETE FROM marks WHERE case_key = ?", key);
        for (const auto& [detector, marks] : trial.marks) {
            database.run("INSERT INTO marks VALUES (?, ?, ?)", key, detector,
                         std::as_bytes(std::span(marks)));
        }
    }
    if (trial.labels != before.labels) {
        database.run("DELETE FROM label_spans WHERE case_key = ?", key);
        for (const auto& [labelling, label] : trial.labels) {
            for (const TextSpan& span : label.spans) {
                database.run("INSERT INTO label_spans VALUES (?, ?, ?, ?)", key, labelling,
                             span.start, span.end);
            }
        }
    }
}

void readTokenTables(Database& database, Run& run) {
    const auto require = [&](bool holds) {
        if (!holds) {
            throw database.damaged();
        }
    };
    const auto keyIn = [&](Database::Row& row) {
        std::size_t key = run.trials.size();
        row.into(key);
        require(key < run.trials.size() && run.trials[key].seen);
        return key;
    };
    const auto spanIn = [&](Database::Row& row) {
        TextSpan span;
        row.into(span.start, span.end);
        require(span.start <= span.end);
        return span;
    };
    std::string name;
    std::map<std::size_t, Trace> traces;
    database.forEach(R"(SELECT case_key, tap, "rows", columns, numbers FROM traces)",
                     [&](Database::Row row) {
                         Trace& trace = traces[keyIn(row)];
                         HalfArray array;
                         row.into(name, array.rows, array.columns, array.numbers);
                         const auto* const tap = std::ranges::find(tapNames, name);
                         require(tap != tapNames.end() && array.isWhole());
                         trace[static_cast<Tap>(tap - tapNames.begin())] = std::move(array);
                     });
    std::map<std::size_t, MarkedWords> marked;
    database.forEach("SELECT case_key, failure FROM marked_answers",
                     [&](Database::Row row) { row.into(marked[keyIn(row)].failure); });
    database.forEach(
        R"(SELECT case_key, start, "end", mark FROM word_marks ORDER BY case_key, start)",
        [&](Database::Row row) {
            std::vector<WordMark>& words = marked[keyIn(row)].words;
            row.into(words.emplace_back(spanIn(row)).mark);
        });
    for (auto& [key, trace] : traces) {
        changeable(run.trials[key]).trace = std::make_shared<const Trace>(std::move(trace));
    }
    for (auto& [key, words] : marked) {
        changeable(run.trials[key]).words = std::move(words);
    }
    database.forEach("SELECT case_key, detector, marks FROM marks", [&](Database::Row row) {
        Trial& trial = run.trials[keyIn(row)];
        row.into(name);
        row.into(trial.marks[name]);
    });
    database.forEach(R"(SELECT case_key, labelling, start, "end" FROM label_spans ORDER BY rowid)",
                     [&](Database::Row row) {
                         Trial& trial = run.trials[keyIn(row)];
                         row.into(name);
                         require(trial.labels.contains(name));
                         trial.labels[name].spans.push_back(spanIn(row));
                     });
    database.forEach("SELECT detector, digest, labels FROM fittings", [&](Database::Row row) {
        row.into(name);
        row.into(run.header.fittings[name].digest, run.header.fittings[name].labels);
    });
}

} // namespace cebag::rows
