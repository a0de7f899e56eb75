#include "core/exchange/label_columns.h"

#include "core/tables/cells.h"
#include "core/tables/names.h"
#include "core/text/unicode.h"

#include <algorithm>
#include <format>

namespace cebag::exchange {

namespace {

/// For each row, whether it is hallucinated, or why that is not known.
using Verdicts = std::vector<std::optional<Label>>;

std::optional<bool> verdictIn(std::string_view cell, const std::string& header, bool yesIsCorrect) {
    static const std::map<std::string, bool> words{
        {"hallucinated", true}, {"hallucination", true},    {"incorrect", true},
        {"wrong", true},        {"correct", false},         {"nothallucinated", false},
        {"faithful", false},    {"nonhallucinated", false}, {"nohallucination", false}};
    std::optional<bool> flag = flagIn(cell);
    if (!flag) {
        const std::string word = plain(cell);
        if (const auto found = words.find(word); found != words.end()) {
            return found->second;
        }
        // Under "label", yes and no are as likely to be reference answers.
        if (header != "label" && isYesOrNo(word)) {
            flag = word == "yes";
        }
    }
    return flag ? std::optional(*flag != yesIsCorrect) : std::nullopt;
}

Verdicts verdictsIn(const Sheet& sheet, const Table& table, std::size_t column, bool yesIsCorrect,
                    Notes& notes) {
    Verdicts verdicts(table.rows.size());
    if (column == Columns::none) {
        return verdicts;
    }
    const std::string header = plain(table.headers[column]);
    yesIsCorrect = yesIsCorrect || header == "correct" || header == "iscorrect";
    const auto refusal = [&](const Row& row) {
        return Error(
            std::format(
                "In row {} of {}, '{}' under '{}' does not say whether the answer is hallucinated.",
                row.number, sheet.path.string(), row[column], table.headers[column]),
            "Write 1 or 'hallucinated', and 0 or 'correct'. Or give the column its role, "
            "as in --columns reference=HEADER or label_score=HEADER, or none with label=.");
    };
    const Row* unclear = nullptr;
    bool anyClear = false;
    for (std::size_t index = 0; index < table.rows.size(); ++index) {
        const Row& row = table.rows[index];
        if (!row.fault.empty() || isMissing(row[column])) {
            continue;
        }
        if (const auto verdict = verdictIn(row[column], header, yesIsCorrect)) {
            verdicts[index] = Label::scored(*verdict ? 0 : 1);
            anyClear = true;
        } else if (numberIn(row[column]) || isYesOrNo(trimmed(row[column]))) {
            // Among 1 and 2, or -1 and 1, even the 1 is unclear.
            throw refusal(row);
        } else {
            unclear = unclear == nullptr ? &row : unclear;
            verdicts[index] = Label::none("Its label in the file is unclear.");
            notes.addCase(std::format("left unlabelled, as what is under '{}' is unclear.",
                                      table.headers[column]),
                          sheet.entries[index].name());
        }
    }
    if (unclear != nullptr && !anyClear) {
        throw refusal(*unclear);
    }
    return verdicts;
}

Numbers labelScoresIn(const Sheet& sheet, const Table& table, std::size_t column, Notes& notes) {
    Numbers scores = numbersIn(table, column);
    for (std::size_t index = 0; index < table.rows.size(); ++index) {
        if (const double score = scores.values[index].value_or(0); score < 0 || score > 1) {
            throw Error(std::format("In row {} of {}, the label's score is {}.",
                                    table.rows[index].number, sheet.path.string(), score),
                        "Scale it from 0 for wrong to 1 for right, or leave it out with --columns "
                        "label_score=.");
        }
    }
    for (const std::size_t index : scores.unread) {
        notes.addCase(std::format("what is under '{}' is no number.", table.headers[column]),
                      sheet.entries[index].name());
    }
    return scores;
}

Label labelFrom(const std::optional<Label>& verdict, const std::optional<Label>& correct,
                const std::optional<double>& score) {
    if (verdict && correct && verdict->hallucinated != correct->hallucinated) {
        return Label::none("Its two labels in the file disagree.");
    }
    Label label = verdict.value_or(correct.value_or(
        score ? Label::scored(*score) : Label::none("The file gives it no label.")));
    if (label.hallucinated && score) {
        label.score = *score;
    }
    return label;
}

/// Our `label` is the one that counts, so under a review the labeller's own is in another column.
void separateReview(Entry& entry, Label& label) {
    entry.review = flagIn(entry["review"]);
    if (const std::optional<bool> labellers = flagIn(entry["labeller_label"]);
        entry.review && labellers != label.hallucinated) {
        label = labellers ? Label::scored(*labellers ? 0 : 1)
                          : Label::none("The file gives it no label.");
    }
}

std::string titleOfLabels(const Sheet& sheet, const Table& table, const Columns& columns) {
    if (std::ranges::none_of(sheet.entries, [](const Entry& entry) {
            return entry.label && entry.label->hallucinated;
        })) {
        return {};
    }
    // In anybody else's table, that would be a person's name.
    for (const Entry& entry : sheet.entries) {
        if (entry.has("labeller") && entry.has("cebag_format")) {
            return std::string(entry["labeller"]);
        }
    }
    return columns.has("label_score") &&
                   plain(table.headers[columns["label_score"]]) == "greenscore"
               ? "green (imported)"
               : "imported";
}

} // namespace

std::optional<bool> flagIn(std::string_view cell) {
    if (const std::optional<double> number = numberIn(cell)) {
        return *number == 0 || *number == 1 ? std::optional(*number == 1) : std::nullopt;
    }
    const std::string word = caseFolded(trimmed(cell));
    return word == "true" || word == "false" ? std::optional(word == "true") : std::nullopt;
}

void addLabels(Sheet& sheet, const Table& table, const Columns& columns, Notes& notes) {
    if (!columns.has("label") && !columns.has("correct") && !columns.has("label_score")) {
        return;
    }
    const Verdicts labels = verdictsIn(sheet, table, columns["label"], false, notes);
    const Verdicts correct = verdictsIn(sheet, table, columns["correct"], true, notes);
    const Numbers scores = labelScoresIn(sheet, table, columns["label_score"], notes);
    for (std::size_t index = 0; index < sheet.entries.size(); ++index) {
        Entry& entry = sheet.entries[index];
        Label label = labelFrom(labels[index], correct[index], scores.values[index]);
        if (labels[index] && correct[index] && !label.hallucinated) {
            notes.addCase("left unlabelled, as its two labels disagree.", entry.name());
        }
        if (isOurs(sheet.kind)) {
            separateReview(entry, label);
        }
        if (entry.has("label_note") && (isOurs(sheet.kind) || isAuthors(sheet.kind))) {
            label.note = entry["label_note"];
        }
        entry.label = std::move(label);
    }
    sheet.labelling = titleOfLabels(sheet, table, columns);
}

} // namespace cebag::exchange
