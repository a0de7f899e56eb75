#include "ui/audit/audit_view.h"

#include "core/audit/summary.h"
#include "core/text/unicode.h"
#include "ui/audit/claim_list.h"
#include "ui/audit/claim_text.h"
#include "ui/audit/verdict_style.h"
#include "ui/figures/convert.h"
#include "ui/widgets/labels.h"

#include <QBoxLayout>
#include <QEvent>

namespace cebag::ui {

QString linesAsHtml(const std::vector<std::pair<std::string, std::string>>& lines) {
    QString html = "<table>";
    for (const auto& [name, value] : lines) {
        html +=
            QString(
                "<tr><td style='white-space: nowrap'><b>%1</b>&nbsp;&nbsp;</td><td>%2</td></tr>")
                .arg(qString(name), qString(value).toHtmlEscaped());
    }
    return html + "</table>";
}

AuditView::AuditView()
    : headline_(plainLabel()),
      reason_(plainLabel()),
      question_(plainLabel({}, QPalette::PlaceholderText)),
      text_(new ClaimText),
      tally_(plainLabel()),
      claims_(new ClaimList),
      answerColumn_(new QVBoxLayout),
      claimColumn_(new QVBoxLayout) {
    QFont large = font();
    large.setPointSizeF(large.pointSizeF() * 1.3);
    large.setBold(true);
    headline_->setFont(large);
    headline_->setAccessibleName(tr("Action"));
    reason_->setAccessibleName(tr("Reason"));
    tally_->setAccessibleName(tr("Markers, types and ACHMI"));
    tally_->setTextFormat(Qt::RichText);
    tally_->setToolTip(tr("ACHMI-I is the share of the structures, findings and measurements "
                          "mentioned that the evidence does not bear out."));
    for (QWidget* widget : {headline_, reason_, question_}) {
        answerColumn_->addWidget(widget);
    }
    answerColumn_->addWidget(text_, 1);
    answerColumn_->addWidget(tally_);
    claimColumn_->addWidget(claims_, 1);
    for (QBoxLayout* column : {answerColumn_, claimColumn_}) {
        auto* pane = new QWidget;
        column->setContentsMargins({});
        pane->setLayout(column);
        addWidget(pane);
    }
    setChildrenCollapsible(false);
    setHandleWidth(10);
    setSizes({500, 500});
    connect(claims_, &QListWidget::currentRowChanged, text_, &ClaimText::setCurrent);
    connect(text_, &ClaimText::chosen, claims_,
            [this](int claim) { claims_->setCurrentRow(claim); });
}

void AuditView::setAudit(const AuditedAnswer& audited, const Passages& passages) {
    const bool same = audited.id == audited_.id && audited.answer == audited_.answer &&
                      audited.audit == audited_.audit && audited.words == audited_.words;
    audited_ = audited;
    passages_ = passages;
    showWords();
    if (!same) {
        const std::vector<Claim>& claims = audited_.audit.claims;
        text_->setAnswer(audited_);
        claims_->setCurrentRow(-1);
        claims_->scrollToTop();
        claims_->setCurrentRow(
            static_cast<int>(std::ranges::max_element(claims, {}, &Claim::risk) - claims.begin()));
    }
}

void AuditView::setIdentifiersHidden(bool hidden) {
    identifiersHidden_ = hidden;
    showWords();
}

const Claim* AuditView::currentClaim() const {
    const int row = claims_->currentRow();
    return row < 0 ? nullptr : &audited_.audit.claims.at(static_cast<std::size_t>(row));
}

void AuditView::changeEvent(QEvent* event) {
    QSplitter::changeEvent(event);
    if (event->type() == QEvent::PaletteChange) {
        showWords();
    }
}

void AuditView::showWords() {
    const Audit& audit = audited_.audit;
    QPalette coloured;
    coloured.setColor(QPalette::WindowText, colourOf(audit.action, palette()));
    headline_->setPalette(coloured);
    headline_->setText(qString(headlineOf(audit)));
    reason_->setText(qString(audit.reason));
    question_->setText(fontMetrics().elidedText(qString(audited_.question).simplified(),
                                                Qt::ElideRight,
                                                240 * fontMetrics().averageCharWidth()));
    question_->setVisible(!audited_.question.empty());
    AuditTally tally;
    tally.add(audit);
    auto lines = tally.lines();
    constexpr std::size_t mostMarkers = 5;
    // Where there is room, each marker stands in place of the names of their kinds.
    if (!audit.markers.empty() && audit.markers.size() <= mostMarkers) {
        auto line = lines.erase(
            std::ranges::find(lines, "Markers", [](const auto& one) { return one.first; }));
        for (const char* name = "Markers"; const Marker& marker : audit.markers) {
            line = lines.emplace(line, std::exchange(name, ""),
                                 startOf(describe(marker, audited_.answer), 120)) +
                   1;
        }
    }
    if (audited_.words) {
        lines.emplace_back("Doubtful", startOf(describeWords(audited_), 240));
    }
    tally_->setText(linesAsHtml(lines));
    claims_->setClaims(audited_, passages_, identifiersHidden_);
}

} // namespace cebag::ui
