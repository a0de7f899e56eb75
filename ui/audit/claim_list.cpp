#include "ui/audit/claim_list.h"

#include "core/audit/summary.h"
#include "ui/audit/verdict_style.h"
#include "ui/figures/convert.h"

#include <QAbstractTextDocumentLayout>
#include <QPainter>
#include <QStyledItemDelegate>
#include <QTextDocumentFragment>

namespace cebag::ui {

namespace {

constexpr int cardRole = Qt::UserRole;
constexpr int verdictRole = Qt::UserRole + 1;

/// Draws an item's rich text, beside a bar in its verdict's colour.
class CardDelegate : public QStyledItemDelegate {
public:
    explicit CardDelegate(QListView* view) : QStyledItemDelegate(view), view_(view) {}

    QSize sizeHint(const QStyleOptionViewItem& /*option*/,
                   const QModelIndex& index) const override {
        return {1, qCeil(cardOf(index)->size().height()) + 1};
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override {
        const QPalette palette = view_->palette();
        const QRect box = option.rect.adjusted(0, 0, 0, -1);
        const QColor colour = colourOf(verdictAt(index), palette);
        painter->save();
        if (option.state.testFlag(QStyle::State_Selected)) {
            painter->fillRect(box, underlineOf(verdictAt(index), palette).background());
        }
        painter->fillRect(
            QRect(box.topLeft(),
                  QSize(option.state.testFlag(QStyle::State_Selected) ? bar : 2, box.height())),
            colour);
        painter->fillRect(QRect(option.rect.bottomLeft(), QSize(box.width(), 1)), palette.mid());
        painter->translate(box.left() + bar, box.top());
        QAbstractTextDocumentLayout::PaintContext context;
        context.palette = palette;
        cardOf(index)->documentLayout()->draw(painter, context);
        painter->restore();
    }

private:
    static constexpr int bar = 6;

    static ClaimVerdict verdictAt(const QModelIndex& index) {
        return static_cast<ClaimVerdict>(index.data(verdictRole).toInt());
    }

    std::unique_ptr<QTextDocument> cardOf(const QModelIndex& index) const {
        auto card = std::make_unique<QTextDocument>();
        card->setDefaultFont(view_->font());
        card->setDocumentMargin(7);
        card->setDefaultStyleSheet(
            QString(
                "p { margin: 2px 0 } .verdict { color: %1; font-weight: bold } .dim { color: %2 }")
                .arg(colourOf(verdictAt(index), view_->palette()).name(),
                     view_->palette().color(QPalette::PlaceholderText).name()));
        card->setHtml(index.data(cardRole).toString());
        card->setTextWidth(view_->viewport()->width() - bar);
        return card;
    }

    QListView* view_;
};

QString asHtml(const std::string& text) {
    return qString(text).toHtmlEscaped();
}

QString evidenceOf(const Claim& claim, const Passages& passages, bool hidden) {
    const auto aside = [](const QString& words) { return "<p class=dim>" + words + "</p>"; };
    if (!claim.ground) {
        return claim.verdict == ClaimVerdict::NotFound
                   ? aside(ClaimList::tr("No passage is near it."))
                   : QString();
    }
    const std::optional<Quote> quote = quoteOf(claim, passages);
    if (hidden || !quote) {
        return aside(hidden ? ClaimList::tr("The passage is hidden, since it may name a patient.")
                            : ClaimList::tr("The passage is not on this machine."));
    }
    const bool decides = claim.verdict != ClaimVerdict::NotFound;
    return QString("<p><span class=dim>%1</span>%2<span class=dim>%3</span></p>")
               .arg(asHtml(decides ? quote->before : leadOf(claim)),
                    QString(decides ? "<b>%1</b>" : "%1").arg(asHtml(quote->sentence)),
                    asHtml(decides ? quote->after : "")) +
           aside("<i>" + asHtml(titled(quote->title, quote->source)) + "</i>");
}

} // namespace

ClaimList::ClaimList() {
    setAccessibleName(tr("Claims"));
    setItemDelegate(new CardDelegate(this));
    setResizeMode(QListView::Adjust);
    setWordWrap(true);
    setVerticalScrollMode(ScrollPerPixel);
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOn);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
}

void ClaimList::setClaims(const AuditedAnswer& audited, const Passages& passages, bool hidden) {
    const std::vector<Claim>& claims = audited.audit.claims;
    while (std::cmp_greater(count(), claims.size())) {
        delete takeItem(count() - 1);
    }
    for (int row = 0; const Claim& claim : claims) {
        QStringList facts{qString(titleOf(claim.type))};
        if (claim.stance != ClaimStance::Certain) {
            facts << codeOf(claim.stance);
        }
        if (const auto review = audited.claimReviews.find(claim.span);
            review != audited.claimReviews.end()) {
            facts << "<b>" + (review->second ? tr("you: wrong") : tr("you: right")) + "</b>";
        }
        const QString card =
            QString(
                "<p><span class=verdict>%1 %2</span> <span class=dim>· %3</span></p><p>“%4”</p>%5")
                .arg(qString(signOf(claim.verdict)), qString(verdictOf(claim)), facts.join(" · "),
                     asHtml(claim.statement), evidenceOf(claim, passages, hidden));
        QListWidgetItem* entry = row < count() ? item(row) : new QListWidgetItem(this);
        ++row;
        entry->setData(cardRole, card);
        entry->setData(verdictRole, static_cast<int>(claim.verdict));
        entry->setData(Qt::AccessibleTextRole, QTextDocumentFragment::fromHtml(card).toPlainText());
    }
    doItemsLayout();
}

} // namespace cebag::ui
