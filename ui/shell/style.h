#pragma once

#include <QProxyStyle>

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

    QSize sizeFromContents(ContentsType type, const QStyleOption* option, const QSize& size,
                           const QWidget* widget) const override {
        return QProxyStyle::sizeFromContents(type, option, size, widget) +
               (type == CT_ItemViewItem ? QSize(6, 6) : QSize(0, 0));
    }
};

} // namespace cebag::ui
