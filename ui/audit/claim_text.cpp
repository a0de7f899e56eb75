#include "ui/audit/claim_text.h"

#include "core/audit/summary.h"
#include "core/stats/logistic.h"
#include "ui/audit/verdict_style.h"
#include "ui/figures/convert.h"
#include "ui/figures/scales.h"
#include "ui/figures/token_cells.h"

#include <QMouseEvent>

namespace cebag::ui {

ClaimText::ClaimText() {
    setAccessibleName(tr("Audited text"));
    setReadOnly(true);
    setTabChangesFocus(true);
    QFont larger = font();
    larger.setPointSizeF(larger.pointSizeF() * 1.15);
    setFont(larger);
    document()->setDocumentMargin(8);
}

void ClaimText::setAnswer(const AuditedAnswer& audited) {
    audited_ = audited;
    current_ = -1;
    // Qt would make one character of "\r\n", and every later claim would slip.
    setCurrentCharFormat({});
    setPlainText(qString(audited_.answer).replace('\r', ' '));
    QTextBlockFormat airy;
    airy.setLineHeight(130, QTextBlockFormat::ProportionalHeight);
    cursorOver({0, audited_.answer.size()}).mergeBlockFormat(airy);
    underline();
}

QTextCursor ClaimText::cursorOver(const TextSpan& span) {
    const auto positionOf = [this](std::size_t byte) {
        return static_cast<int>(qString(std::string_view(audited_.answer).substr(0, byte)).size());
    };
    QTextCursor cursor(document());
    cursor.setPosition(positionOf(span.start));
    cursor.setPosition(positionOf(span.end), QTextCursor::KeepAnchor);
    return cursor;
}

void ClaimText::underline() {
    for (const Claim& claim : audited_.audit.claims) {
        QTextCharFormat format = underlineOf(claim.verdict, palette());
        format.setToolTip(qString(verdictOf(claim)));
        cursorOver(claim.span).mergeCharFormat(format);
    }
    for (const Marker& marker : audited_.audit.markers) {
        QTextCharFormat format;
        format.setFontItalic(true);
        format.setToolTip(literally(qString(describe(marker, audited_.answer))));
        cursorOver(marker.span).mergeCharFormat(format);
    }
    const MarkedWords marked = audited_.words.value_or(MarkedWords());
    for (const auto& [span, mark] : marked.words) {
        if (mark <= 0) {
            continue;
        }
        QTextCharFormat format;
        format.setToolTip(tr("The span detector's doubt is %1 of 100.").arg(formatDoubt(mark)));
        // Pale enough for the underlines to show, in either theme.
        QColor fill = doubtScale().colourOf(0.75);
        fill.setAlphaF(static_cast<float>(sigmoid(mark) - 0.4));
        format.setBackground(fill);
        format.setFontWeight(QFont::Bold);
        cursorOver(span).mergeCharFormat(format);
    }
    setCurrent(current_);
}

void ClaimText::setCurrent(int claim) {
    current_ = claim;
    QList<ExtraSelection> shown;
    if (claim >= 0 && std::cmp_less(claim, audited_.audit.claims.size())) {
        const Claim& chosen = audited_.audit.claims[static_cast<std::size_t>(claim)];
        QColor colour = colourOf(chosen.verdict, palette());
        colour.setAlpha(96);
        shown.append({cursorOver(chosen.span)});
        shown.back().format.setBackground(colour);
        setTextCursor(cursorOver({chosen.span.start, chosen.span.start}));
    }
    setExtraSelections(shown);
}

void ClaimText::mouseReleaseEvent(QMouseEvent* event) {
    QTextEdit::mouseReleaseEvent(event);
    const int position = cursorForPosition(event->pos()).position();
    for (int at = 0; const Claim& claim : audited_.audit.claims) {
        const QTextCursor over = cursorOver(claim.span);
        if (!textCursor().hasSelection() && over.anchor() <= position &&
            position <= over.position()) {
            Q_EMIT chosen(at);
            return;
        }
        ++at;
    }
}

void ClaimText::changeEvent(QEvent* event) {
    QTextEdit::changeEvent(event);
    if (event->type() == QEvent::PaletteChange) {
        underline();
    }
}

} // namespace cebag::ui
