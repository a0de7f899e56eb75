#include "ui/figures/token_cells.h"

#include "core/stats/logistic.h"
#include "core/text/unicode.h"
#include "ui/figures/convert.h"

#include <QCoreApplication>
#include <QLocale>

#include <cmath>

namespace cebag::ui {

namespace {

struct TokenCells {
    Q_DECLARE_TR_FUNCTIONS(TokenCells)
};

QString labelOf(const AnswerToken& token) {
    if (token.stop) {
        return TokenCells::tr("(end)");
    }
    const QString label = qString(trimmed(printable(token.text)));
    return label.isEmpty() ? "␣" : label;
}

} // namespace

QString formatDoubt(double odds) {
    return std::isnan(odds) ? QString() : QString::number(qRound(100 * sigmoid(odds)));
}

QList<TokenCell> cellsOf(std::span<const AnswerToken> tokens, bool bothPasses,
                         const QList<MarkRow>& rows) {
    QList<TokenCell> cells;
    bool continuing = false;
    std::size_t left = tokens.size() + 1;
    for (const AnswerToken& token : tokens) {
        --left;
        if (token.isThought()) {
            continue;
        }
        if (!continuing || token.stop) {
            std::ranges::transform(
                rows, std::back_inserter(cells.emplace_back().marks),
                [](const MarkRow& row) { return TokenCell::Mark{row.detector, NAN, row.note}; });
        }
        TokenCell& cell = cells.back();
        for (qsizetype row = 0; row < rows.size(); ++row) {
            if (const std::vector<float>& marks = rows[row].marks; left <= marks.size()) {
                cell.marks[row].odds = std::fmax(cell.marks[row].odds, marks[marks.size() - left]);
            }
        }
        cell.text = qString(token.text);
        cell.label = labelOf(token);
        cell.tokens += 1;
        cell.logp += token.logp;
        if (bothPasses) {
            cell.logpText = cell.logpText.value_or(0) + token.logpText;
        }
        cell.entropy += token.entropy;
        cell.stop = token.stop;
        cell.scored = token.scored;
        continuing = token.text.empty();
    }
    return cells;
}

QString timesAsLikely(double gain) {
    const double factor = std::exp(std::abs(gain));
    if (factor < 1.05) {
        return TokenCells::tr("about as likely");
    }
    const double twoDigits = QString::number(factor, 'g', 2).toDouble();
    const QString number =
        factor >= 1e6 ? TokenCells::tr("over a million")
                      : QLocale(QLocale::English).toString(twoDigits, 'f', twoDigits < 10 ? 1 : 0);
    return (gain > 0 ? TokenCells::tr("%1 times more likely")
                     : TokenCells::tr("%1 times less likely"))
        .arg(number);
}

QString describe(const TokenCell& cell, Grounds grounds) {
    const auto row = [](const QString& name, const QString& value, double nats) {
        return QString("<tr><td>%1&nbsp;&nbsp;</td><td align='right'>%2&nbsp;&nbsp;</td><td "
                       "align='right'>%3</td></tr>")
            .arg(name, value.toHtmlEscaped(), TokenCells::tr("%1 nats").arg(formatNumber(nats, 3)));
    };
    QString html =
        "<b>" +
        (cell.stop ? TokenCells::tr("The model ends its answer here")
                   : literally(u'“' + qString(printable(cell.text.toStdString())) + u'”')) +
        "</b><table style='white-space: pre'>" +
        row(grounds.with(), formatProbability(cell.logp), cell.logp);
    if (cell.logpText) {
        const double gain = cell.logp - *cell.logpText;
        html +=
            row(TokenCells::tr("Without it"), formatProbability(*cell.logpText), *cell.logpText) +
            row(grounds.gain(), timesAsLikely(gain), gain);
    }
    html += row(TokenCells::tr("Entropy"), {}, cell.entropy);
    QStringList notes;
    for (const TokenCell::Mark& mark : cell.marks) {
        if (!std::isnan(mark.odds)) {
            html += row(mark.detector.toHtmlEscaped(),
                        TokenCells::tr("doubt %1").arg(formatDoubt(mark.odds)), mark.odds);
            notes << mark.note.toHtmlEscaped();
        }
    }
    notes.removeDuplicates();
    notes.removeAll(QString());
    html += "</table>" + (notes.isEmpty() ? QString() : "<p>" + notes.join(' ') + "</p>");
    if (cell.tokens > 1) {
        html += "<p>" +
                TokenCells::tr("The model writes this as %1 tokens, which are summed here.")
                    .arg(cell.tokens) +
                "</p>";
    }
    if (!cell.scored) {
        html += "<p>" + TokenCells::tr("This protocol leaves it out of the score.") + "</p>";
    }
    return html;
}

} // namespace cebag::ui
