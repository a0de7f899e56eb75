#include "ui/figures/breakdown.h"

#include "core/stats/cebag.h"
#include "ui/figures/convert.h"
#include "ui/figures/token_cells.h"

#include <QCoreApplication>

#include <algorithm>

namespace cebag::ui {

namespace {

struct Breakdown {
    Q_DECLARE_TR_FUNCTIONS(Breakdown)
};

/// With fewer cases than this, a rank says more about chance than about the answer.
constexpr int fewestToRank = 10;

QString sigmaSentence(const Evidence& evidence) {
    QList<TokenCell> cells = cellsOf(evidence.tokens, true);
    cells.removeIf([](const TokenCell& cell) { return !cell.scored; });
    const TokenCell& weakest = *std::ranges::min_element(cells, {}, &TokenCell::logp);
    return Breakdown::tr("How uneven the model's confidence was. It was least sure of %1 (%2).")
        .arg(weakest.stop ? Breakdown::tr("stopping there") : u'“' + weakest.label + u'”',
             formatProbability(weakest.logp));
}

QString lengthSentence(const Evidence& evidence) {
    if (evidence.stop == StopReason::TokenLimit) {
        return Breakdown::tr(
            "The tokens (pieces of words) scored. The answer was cut at the token limit.");
    }
    if (evidence.stop == StopReason::ContextFull) {
        return Breakdown::tr(
            "The tokens (pieces of words) scored. The model's context cut the answer.");
    }
    return evidence.tokens.back().scored
               ? Breakdown::tr("The tokens (pieces of words) scored, counting the answer's end.")
               : Breakdown::tr(
                     "The tokens (pieces of words) scored, not counting the answer's end.");
}

QString row(const QString& symbol, const QString& value, const QString& sentence) {
    return QString(
               "<tr><td><b>%1</b></td><td align='right' style='padding: 0 10px 0 8px; white-space: "
               "pre'><b>%2</b></td><td style='padding-bottom: 2px'>%3</td></tr>")
        .arg(symbol, value, sentence.toHtmlEscaped());
}

} // namespace

QString breakdownOf(const Evidence& evidence, Grounds grounds, const Standing& standing,
                    const QPalette& palette) {
    const Result<Cebag> result = cebagOf(evidence);
    if (!result.ok()) {
        return QString("<span style='font-size: x-large'><b>%1</b></span><br>%2")
            .arg(Breakdown::tr("No score"), literally(qString(result.error().what())));
    }
    const Cebag& terms = result.value();
    const QString sigma = formatNumber(terms.sigma, 2);
    const QString shift = formatNumber(terms.evidence, 2);

    QString reading = Breakdown::tr(
        "Higher is more suspect. A low score does not show that the answer is right.");
    if (standing.others >= fewestToRank) {
        reading += ' ' + Breakdown::tr("This one is above %1 of the %2 other cases scored here.")
                             .arg(standing.lower)
                             .arg(standing.others);
    }
    return QString("<div><span style='font-size: x-large'><b>CEBaG %1</b></span>"
                   "&nbsp; = σ × (1 + E) = %2 × (1 + %3)</div>"
                   "<div style='color: %4; margin-top: 2px'>%5</div>")
               .arg(formatNumber(terms.score, 2), sigma, shift,
                    palette.color(QPalette::PlaceholderText).name(), reading.toHtmlEscaped()) +
           "<table cellspacing='0' style='margin-top: 6px'>" +
           row("σ", sigma, sigmaSentence(evidence)) +
           row("E", shift,
               grounds.say(
                   Breakdown::tr(
                       "How far the image moved each token on average, for or against: |G| / L."),
                   Breakdown::tr("How far the evidence moved each token on average, for or "
                                 "against: |G| / L."))) +
           row("G", formatNumber(terms.gain, 2, true),
               grounds
                   .say(Breakdown::tr("What the image contributed: with it, this answer is %1."),
                        Breakdown::tr("What the evidence contributed: with it, this answer is %1."))
                   .arg(timesAsLikely(terms.gain))) +
           row("L", QString::number(terms.length), lengthSentence(evidence)) + "</table>";
}

} // namespace cebag::ui
