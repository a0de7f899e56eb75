#pragma once

#include "core/domain/evidence.h"
#include "ui/figures/grounds.h"

#include <QList>
#include <QString>

#include <optional>
#include <span>

namespace cebag::ui {

/// What is drawn as one token. Tokens that split a character are drawn together, with the
/// probability of them all.
struct TokenCell {
    QString text;  ///< As the model wrote it.
    QString label; ///< Never blank, and on one line.
    int tokens = 0;
    double logp = 0;
    std::optional<double> logpText; ///< Unknown while the answer is still being written.
    double entropy = 0;
    bool stop = false;
    bool scored = true;

    struct Mark {
        QString detector;
        double odds = 0; ///< The highest log-odds of its tokens; not a number if none has any.
        QString note;
    };
    QList<Mark> marks;
};

/// A token detector's marks, which end with the answer's last token.
struct MarkRow {
    QString detector;
    std::vector<float> marks;
    QString note; ///< On what it learnt from.

    bool operator==(const MarkRow&) const = default;
};

/// Log-odds as a number from 0 to 100; empty for none.
QString formatDoubt(double odds);

/// `bothPasses` says whether the pass without the image has been made. Thoughts get no cell.
QList<TokenCell> cellsOf(std::span<const AnswerToken> tokens, bool bothPasses,
                         const QList<MarkRow>& rows = {});

/// The cell's numbers, as rich text for a tooltip.
QString describe(const TokenCell& cell, Grounds grounds);

/// A gain in nats, in words: "18 times more likely".
QString timesAsLikely(double gain);

} // namespace cebag::ui
