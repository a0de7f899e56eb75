#include "ui/widgets/banner.h"

#include "ui/figures/convert.h"
#include "ui/figures/theme.h"
#include "ui/widgets/labels.h"

#include <QAccessible>
#include <QGridLayout>
#include <QPainter>
#include <QToolButton>

namespace cebag::ui {

Banner::Banner() : cause_(plainLabel()), nextStep_(plainLabel()), details_(new QToolButton) {
    QFont bold = font();
    bold.setBold(true);
    cause_->setFont(bold);

    details_->setText(tr("Details…"));
    connect(details_, &QToolButton::clicked, this, &Banner::detailsWanted);
    auto* dismiss = new QToolButton;
    dismiss->setText(tr("Dismiss"));
    connect(dismiss, &QToolButton::clicked, this, &QWidget::hide);

    auto* layout = new QGridLayout(this);
    layout->setContentsMargins(10, 6, 8, 6);
    layout->setVerticalSpacing(2);
    layout->addWidget(cause_, 0, 0);
    layout->addWidget(nextStep_, 1, 0);
    layout->addWidget(details_, 0, 1, 2, 1, Qt::AlignVCenter);
    layout->addWidget(dismiss, 0, 2, 2, 1, Qt::AlignVCenter);
    layout->setColumnStretch(0, 1);
    hide();
}

void Banner::say(const Error& error) {
    cause_->setText(qString(error.cause()));
    nextStep_->setText(qString(error.nextStep()));
    details_->hide();
    show();
    QAccessibleAnnouncementEvent announcement(this, text());
    QAccessible::updateAccessibility(&announcement);
}

void Banner::sayWithDetails(const Error& error) {
    say(error);
    details_->show();
}

QString Banner::text() const {
    return isHidden() ? QString() : cause_->text() + ' ' + nextStep_->text();
}

void Banner::paintEvent(QPaintEvent* /*event*/) {
    const NoticeColours colours = noticeColours(palette());
    QPainter painter(this);
    painter.fillRect(rect(), colours.background);
    painter.fillRect(0, 0, 3, height(), colours.text);
}

} // namespace cebag::ui
