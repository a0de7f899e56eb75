#pragma once

#include "core/exchange/import.h"
#include "tests/support/support.h"

#include <cmath>

namespace cebag::test {

using Files = std::vector<std::pair<std::string, std::string>>; ///< Names and contents.

inline Imported importFiles(const Files& files, const ImportOptions& options = {}) {
    const Scratch scratch;
    std::vector<std::filesystem::path> paths;
    paths.reserve(files.size());
    for (const auto& [name, bytes] : files) {
        writeFile(paths.emplace_back(scratch / name), bytes);
    }
    return importRuns(paths, options);
}

inline Imported importCsv(const std::string& text, const ImportOptions& options = {}) {
    return importFiles({{"QUIXLE.csv", text}}, options);
}

inline QString notesOf(const std::vector<std::string>& notes) {
    QString all;
    for (const std::string& note : notes) {
        all += QString::fromStdString(note) + '\n';
    }
    return all;
}

/// "1" for hallucinated, "0" for correct and "-" for unlabelled, for each case.
inline std::string labelsOf(const Run& run) {
    std::string labels;
    for (const Trial& trial : run.trials) {
        const std::optional<Label> label = labelOf(run.header, trial);
        labels += label ? std::to_string(static_cast<int>(label->hallucinated == true)) : "-";
    }
    return labels;
}

inline double scoreOf(const Trial& trial, const std::string& detector) {
    return trial.scores.at(detector).value.value_or(NAN);
}

/// All that a trial holds but its place and its scores, with numbers exact.
inline QString shown(const Trial& trial) {
    QString text;
    QDebug out(&text);
    out << qSetRealNumberPrecision(17) << trial.id << trial.image << trial.group << trial.question
        << trial.reference << trial.closed << trial.type << trial.failure << trial.review;
    if (const auto& seen = trial.seen) {
        out << seen->evidence.answer << static_cast<int>(seen->evidence.stop) << seen->clusters;
        for (const AnswerToken& token : seen->evidence.tokens) {
            out << token.id << token.text << token.logp << token.logpText << token.entropy
                << token.stop << token.scored;
        }
        for (const auto* draws : {&seen->draws, &seen->perturbedDraws}) {
            out << draws->size();
            for (const Draw& draw : *draws) {
                out << draw.text << draw.meanLogp;
            }
        }
    }
    return text;
}

} // namespace cebag::test
