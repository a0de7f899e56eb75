#pragma once

#include <QPainter>
#include <QProxyStyle>
#include <QStyleOption>

namespace cebag::ui {

/// Fusion, which follows the palette on every system, with plain buttons and roomier lists.
class Style : public QProxyStyle {
public:
    Style() : QProxyStyle("Fusion") {}

    int styleHint(StyleHint hint, const QStyleOption* option, const QWidget* widget,
                  QStyleHintReturn* data) const override {
        return hint == SH_DialogButtonBox_ButtonsHaveIcons
                   ? 0
                   : QProxyStyle::styleHint(hint, option, widget, data);
    }

    void drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                       const QWidget* widget) const override {
        QProxyStyle::drawPrimitive(element, option, painter, widget);
        if (element == PE_IndicatorCheckBox) {
            // Fusion's own outline is lost on a dark background.
            painter->save();
            painter->setPen(option->palette.color(QPalette::Disabled, QPalette::Text));
            painter->drawRect(option->rect.adjusted(0, 0, -1, -1));
            painter->restore();
        }
    }

    QSize sizeFromContents(ContentsType type, const QStyleOption* option, const QSize& size,
                           const QWidget* widget) const override {
        return QProxyStyle::sizeFromContents(type, option, size, widget) +
               (type == CT_ItemViewItem ? QSize(6, 6) : QSize(0, 0));
    }
};

} // namespace cebag::ui
