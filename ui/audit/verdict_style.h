#pragma once

#include "core/domain/audit.h"
#include "ui/figures/theme.h"

#include <QTextCharFormat>

namespace cebag::ui {

/// Blue, amber and vermilion stay apart for colour-blind readers.
inline QColor colourOf(ClaimVerdict verdict, const QPalette& palette) {
    constexpr std::array<QRgb, 4> light{0x1463a8, 0x8a5a00, 0xb8300a, 0x5b616b};
    constexpr std::array<QRgb, 4> dark{0x74b3f0, 0xf0c04a, 0xff8a66, 0xa4aab3};
    return (isDark(palette) ? dark : light).at(static_cast<std::size_t>(verdict));
}

inline QColor colourOf(AuditAction action, const QPalette& palette) {
    return colourOf(static_cast<ClaimVerdict>(action), palette);
}

/// Each verdict has its own kind of line too.
inline QTextCharFormat underlineOf(ClaimVerdict verdict, const QPalette& palette) {
    constexpr std::array lines{QTextCharFormat::SingleUnderline, QTextCharFormat::DashUnderline,
                               QTextCharFormat::WaveUnderline, QTextCharFormat::DotLine};
    QColor colour = colourOf(verdict, palette);
    QTextCharFormat format;
    format.setUnderlineStyle(lines.at(static_cast<std::size_t>(verdict)));
    format.setUnderlineColor(colour);
    colour.setAlpha(verdict == ClaimVerdict::Contradicted ? 48 : 24);
    format.setBackground(colour);
    return format;
}

} // namespace cebag::ui
