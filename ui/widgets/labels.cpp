#include "ui/widgets/labels.h"

#include "ui/figures/convert.h"

#include <QEvent>
#include <QStylePainter>

namespace cebag::ui {

QLabel* plainLabel(const QString& text, QPalette::ColorRole colour) {
    auto* label = new QLabel;
    label->setTextFormat(Qt::PlainText);
    label->setText(text);
    label->setWordWrap(true);
    label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    label->setForegroundRole(colour);
    // A long path has no place to wrap, and must not widen the window.
    label->setMinimumWidth(1);
    return label;
}

ElidedLabel::ElidedLabel(Qt::TextElideMode mode) : mode_(mode) {
    setTextFormat(Qt::PlainText);
}

bool ElidedLabel::event(QEvent* event) {
    if (event->type() == QEvent::ToolTip) {
        setToolTip(sizeHint().width() > width() ? literally(text()) : QString());
    }
    return QLabel::event(event);
}

void ElidedLabel::paintEvent(QPaintEvent* /*event*/) {
    QStylePainter(this).drawItemText(
        contentsRect(), static_cast<int>(alignment()), palette(), isEnabled(),
        fontMetrics().elidedText(text().simplified(), mode_, contentsRect().width()),
        foregroundRole());
}

} // namespace cebag::ui
