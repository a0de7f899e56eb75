#pragma once

#include <QPalette>

namespace cebag::ui {

enum class Theme { System, Light, Dark };

/// Our own palettes, since many Linux desktops give Qt none for a dark theme.
QPalette paletteOf(Theme theme);

bool isDark(const QPalette& palette);

/// The colours of text and of its background in a notice.
struct NoticeColours {
    QColor text;
    QColor background;
};
NoticeColours noticeColours(const QPalette& palette);

} // namespace cebag::ui
