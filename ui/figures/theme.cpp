#include "ui/figures/theme.h"

#include <QGuiApplication>
#include <QStyleHints>

namespace cebag::ui {

QPalette paletteOf(Theme theme) {
    const bool dark = theme == Theme::Dark ||
                      (theme == Theme::System &&
                       QGuiApplication::styleHints()->colorScheme() == Qt::ColorScheme::Dark);
    const auto pick = [dark](QRgb inLight, QRgb inDark) { return QColor(dark ? inDark : inLight); };

    QPalette palette(pick(0xf4f5f7, 0x383c43), pick(0xf0f1f3, 0x2a2d32));
    for (const auto role :
         {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText}) {
        palette.setColor(role, pick(0x1b1e23, 0xe8eaed));
        palette.setColor(QPalette::Disabled, role, pick(0x8b9098, 0x7f858e));
    }
    palette.setColor(QPalette::Base, pick(0xffffff, 0x1d1f23));
    palette.setColor(QPalette::AlternateBase, pick(0xf6f7f9, 0x23262b));
    palette.setColor(QPalette::ToolTipBase, pick(0xffffff, 0x383c43));
    palette.setColor(QPalette::PlaceholderText, pick(0x5b616b, 0xa4aab3));
    palette.setColor(QPalette::Mid, pick(0xd3d6db, 0x454a52));
    palette.setColor(QPalette::Highlight, pick(0x2268b0, 0x2d6cae));
    palette.setColor(QPalette::Accent, pick(0x2268b0, 0x74b3f0));
    palette.setColor(QPalette::HighlightedText, Qt::white);
    palette.setColor(QPalette::Link, pick(0x2268b0, 0x74b3f0));
    return palette;
}

bool isDark(const QPalette& palette) {
    return palette.color(QPalette::Window).lightness() < 128;
}

NoticeColours noticeColours(const QPalette& palette) {
    return isDark(palette) ? NoticeColours{0xffe2a8, 0x54400f} : NoticeColours{0x513800, 0xffefc7};
}

} // namespace cebag::ui
